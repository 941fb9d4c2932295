import { type SpawnOptions, spawn } from "node:child_process"
import { once } from "node:events"
import { chownSync, mkdtempSync, rmSync } from "node:fs"
import { type AddressInfo, createServer } from "node:net"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"

const NOBODY = 65534
const LONGEST_START_MS = 120_000

export async function freePort(): Promise<number> {
  const server = createServer()
  await once(server.listen(0, "127.0.0.1"), "listening")
  const { port } = server.address() as AddressInfo
  await once(server.close(), "close")
  return port
}

/** A folder for a throwaway server, and how to start its programs. Databases refuse to run as root. */
export function serverHome(name: string) {
  const dir = mkdtempSync(join(tmpdir(), `stopgap-${name}-`))
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {}
  if (user.uid) chownSync(dir, NOBODY, NOBODY)
  const options: SpawnOptions = { ...user, cwd: dir, env: { PATH: process.env.PATH, LC_ALL: "C" } }
  return { dir, options, remove: () => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }) }
}

/** Starts a server and waits until `probe` succeeds. Resolves to the way to stop it. */
export async function startServer(
  [program, ...args]: readonly string[],
  options: SpawnOptions,
  probe: () => Promise<unknown>,
  stopSignal: NodeJS.Signals,
): Promise<() => Promise<void>> {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "ignore", "pipe"] })
  const ended = once(child, "exit")
  const kill = () => child.kill(stopSignal)
  process.once("exit", kill)
  let log = ""
  child.stderr.on("data", (chunk) => {
    log = (log + chunk).slice(-4000)
  })
  const stop = async () => {
    process.off("exit", kill)
    kill()
    await ended
  }
  for (const deadline = Date.now() + LONGEST_START_MS; ; await sleep(50)) {
    try {
      await probe()
      return stop
    } catch (error) {
      if (child.exitCode === null && Date.now() < deadline) continue
      await stop()
      throw new Error(`${program} did not start: ${error}\n${log}`)
    }
  }
}
