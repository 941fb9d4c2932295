import { fstatSync, write } from "node:fs"
import { codeOf } from "../core/errors.ts"
import { pause } from "./pause.ts"

const RETRY_MS = 2

function writeSome(descriptor: number, chunk: Buffer): Promise<number> {
  return new Promise((resolve, reject) =>
    write(descriptor, chunk, (error, bytes) => (error ? reject(error) : resolve(bytes))),
  )
}

/**
 * Writes all of `chunk`, and resolves to whether the reader is still there. It avoids process.stdout, which would
 * either block the timeout behind a slow reader or make a pipe non-blocking for every program that shares it.
 */
export async function passThrough(descriptor: number, chunk: Buffer): Promise<boolean> {
  for (let written = 0; written < chunk.length; ) {
    try {
      written += await writeSome(descriptor, chunk.subarray(written))
    } catch (error) {
      // A full disk under the log loses output, as it would without us, but does not end the job.
      if (codeOf(error) !== "EAGAIN") return codeOf(error) !== "EPIPE"
      await pause(RETRY_MS)
    }
  }
  return true
}

/** True under `2>&1`, on a terminal and under cron. */
export function isStderrStdout(): boolean {
  const [out, error] = [fstatSync(1), fstatSync(2)]
  return out.dev === error.dev && out.ino === error.ino && out.ino !== 0
}
