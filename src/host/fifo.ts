import { execFileSync, spawn } from "node:child_process"
import { closeSync, constants, fstatSync, openSync } from "node:fs"
import { codeOf } from "../core/errors.ts"
import { removeQuietly } from "./files.ts"
import { after } from "./pause.ts"
import { type PipeWatch, readNow, type WatchPipe, watchPipe } from "./pipe-watch.ts"
import { DRAIN } from "./shell.ts"

/** Takes one chunk, which is valid only until it returns or its promise resolves. `false` means: nobody reads on. */
export type Consumer = (chunk: Buffer) => undefined | Promise<boolean>

/** A real pipe from a child. Node's own are sockets, which a child cannot reopen as `/dev/stderr`. */
export interface Fifo {
  readonly writeEnd: number
  /** Call once the child has its copy of `writeEnd`. */
  start(consume: Consumer): void
  /** Call once the child has ended. `onward` is the descriptor that the output was being passed to. */
  drain(onward?: number): Promise<void>
}

const CHUNK_BYTES = 64 * 1024
/** All that a pipe can hold: Linux's default for pipe-max-size. */
const LARGEST_PIPE_BYTES = 2 ** 20
/** A child that ends sooner has its output read in one go, which spares it the cost of a socket. */
const UNWATCHED_MS = 5
const SYSTEM_PATH = { PATH: `/usr/bin:/bin:${process.env.PATH}` }

/** Node cannot make a FIFO without starting a program, so each is kept for the next run if nobody still writes to it. */
function openReadEnd(path: string, buffer: Buffer): number {
  const open = (): number => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK)
  try {
    const descriptor = open()
    if (readNow(descriptor, buffer) === 0) return descriptor
    closeSync(descriptor)
    removeQuietly(path)
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error
  }
  execFileSync("mkfifo", ["-m", "600", path], { env: SYSTEM_PATH, stdio: "ignore" })
  return open()
}

/**
 * A child left in the background would die of SIGPIPE once nobody reads. `cat` reads on, into our own log file or
 * terminal; but not into a pipe, whose reader would then wait for the background child.
 */
function handOver(path: string, readEnd: number, onward: number | undefined): void {
  const target =
    onward !== undefined && (fstatSync(onward).isFile() || fstatSync(onward).isCharacterDevice())
      ? onward
      : "ignore"
  removeQuietly(path)
  spawn("cat", { stdio: [readEnd, target, "ignore"], env: SYSTEM_PATH, cwd: "/", detached: true })
    .on("error", () => {})
    .unref()
}

export function openFifo(path: string, startWatch: WatchPipe = watchPipe): Fifo {
  const buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES)
  const readEnd = openReadEnd(path, buffer)
  const writeEnd = openSync(path, constants.O_WRONLY)
  let consume: Consumer
  let consuming: Promise<unknown> | undefined
  let watcher: PipeWatch | undefined
  let cancelWatch: () => void
  let state: "flowing" | "draining" | "closed" = "flowing"

  const close = (): void => {
    if (watcher) watcher.destroy()
    else if (state !== "closed") closeSync(readEnd)
    state = "closed"
  }

  const onChunk = (bytes: number): boolean => {
    consuming = consume(buffer.subarray(0, bytes))?.then((isWanted) => {
      // Closing gives the child the SIGPIPE that it would have got without us.
      if (!isWanted) close()
      else if (state === "flowing") watcher?.resume()
    })
    return consuming === undefined
  }

  const watch = (): PipeWatch => {
    watcher ??= startWatch(readEnd, buffer, onChunk)
    state = "flowing"
    watcher.resume()
    return watcher
  }

  const isClosed = (): boolean => state === "closed" || watcher?.destroyed === true

  /** Resolves to whether the end has come. However slow the consumer, all that is in the pipe now reaches it. */
  const takeWhatIsThere = async (): Promise<boolean> => {
    if (state === "flowing") state = "draining"
    watcher?.pause()
    await consuming
    for (let taken = 0; taken <= LARGEST_PIPE_BYTES; ) {
      const bytes = isClosed() ? 0 : readNow(readEnd, buffer)
      if (!bytes) return bytes === 0
      onChunk(bytes)
      await consuming
      taken += bytes
    }
    return isClosed()
  }

  /** A `tee` behind the child may take a moment longer than the child. */
  const awaitEnd = (): Promise<void> =>
    new Promise((resolve) => {
      const cancel = after(DRAIN, resolve)
      watch().once("close", () => resolve(cancel()))
    })

  return {
    writeEnd,
    start(consumer) {
      consume = consumer
      closeSync(writeEnd)
      cancelWatch = after(UNWATCHED_MS, watch)
    },
    async drain(onward) {
      cancelWatch()
      if (!(await takeWhatIsThere())) {
        await awaitEnd()
        if (!(await takeWhatIsThere())) handOver(path, readEnd, onward)
      }
      close()
    },
  }
}
