import { execFile, execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { promisify } from "node:util"
import { SELF } from "../../src/package.ts"
import { freePort, startServer } from "./database-server.ts"
import { installed } from "./installed.ts"

export type Sshd = Awaited<ReturnType<typeof startSshd>>

/** The path of sshd, for `describe.skipIf(!path)`. */
export function sshdProgram(suite: string): string | undefined {
  return installed("ssh", suite) && installed("sshd", suite)
}

/**
 * A throwaway sshd on loopback, which lets this user in with a throwaway key. A login lands in `home`, runs
 * `home/.login` if there is one, and has `home/bin` first on its PATH. The built CLI is installed there.
 */
export async function startSshd(program: string) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "stopgap-sshd-")))
  const home = join(dir, "home")
  const port = await freePort()
  const file = (name: string, lines: string[], mode = 0o600) => {
    writeFileSync(join(dir, name), `${lines.join("\n")}\n`, { mode })
    return join(dir, name)
  }
  mkdirSync(join(home, "bin"), { recursive: true })
  symlinkSync(SELF[0], join(home, "bin/node"))
  file("home/bin/stopgap", ["#!/bin/sh", `exec node "${SELF[1]}" "$@"`], 0o755)
  for (const key of ["host", "user"])
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(dir, key)])
  // Started by root, Debian's sshd wants the folder that its service would have made.
  if (process.platform === "linux" && process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true })

  const login = file("login", [
    `export HOME="${home}" PATH="${home}/bin:/usr/bin:/bin"`,
    'cd "$HOME"',
    `echo "$SSH_ORIGINAL_COMMAND" >> "${dir}/commands"`,
    "if [ -f .login ]; then . ./.login; fi",
    'eval "$SSH_ORIGINAL_COMMAND"',
  ])
  const serverConfig = file("sshd_config", [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${dir}/host`,
    `AuthorizedKeysFile ${dir}/user.pub`,
    `ForceCommand /bin/sh ${login}`,
    `SetEnv HOME=${home}`,
    "AuthenticationMethods publickey",
    "PermitUserRC no",
    "PidFile none",
    "StrictModes no",
    // Without PAM, root's sshd takes an account that has no password for a locked one.
    `UsePAM ${process.getuid?.() === 0 ? "yes" : "no"}`,
  ])
  const clientConfig = file("ssh_config", [
    "HostName 127.0.0.1",
    `Port ${port}`,
    `IdentityFile ${dir}/user`,
    "IdentitiesOnly yes",
    "IdentityAgent none",
    "KexAlgorithms curve25519-sha256",
    `UserKnownHostsFile ${dir}/known_hosts`,
    "StrictHostKeyChecking accept-new",
    "BatchMode yes",
  ])
  const probe = () => promisify(execFile)("ssh", ["-F", clientConfig, "nas", "true"])
  const halt = await startServer([program, "-D", "-e", "-f", serverConfig], {}, probe, "SIGTERM")

  return {
    home,
    via: `ssh -F ${clientConfig} nas`,
    /** Every command line that has reached its shell. */
    commandsFile: join(dir, "commands"),
    async stop() {
      await halt()
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 })
    },
  }
}
