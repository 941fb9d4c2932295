import { execFileSync } from "node:child_process"
import { reportOf } from "../../src/scan/report.ts"
import { scan } from "../../src/scan/scan.ts"
import { type Sandbox, sandbox } from "./sandbox.ts"

/** The report on a sandbox's folder, with each finding also as "code subject file:line". */
export async function scanOf(box: Sandbox) {
  const report = reportOf(await scan({ root: box.dir, now: box.now() }))
  return {
    ...report,
    found: report.findings.map(({ code, subject, file, line }) => `${code} ${subject} ${file}:${line}`),
  }
}

export const scanned = (files: Record<string, string | Uint8Array>) => scanOf(sandbox(files))

/** Commits all that is in the sandbox, as `author` on `day`. */
export function commit(box: Sandbox, author: string, day: string) {
  const when = `${day}T09:00:00Z`
  const env = { ...box.env, GIT_AUTHOR_DATE: when, GIT_COMMITTER_DATE: when }
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", `user.name=${author}`, "-c", "user.email=someone@example.com", ...args], {
      cwd: box.dir,
      env,
      stdio: "pipe",
    })
  git("init")
  git("add", "--all")
  git("commit", "--message", "Update")
}
