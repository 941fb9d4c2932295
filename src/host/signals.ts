import type { ChildProcess } from "node:child_process"
import { processes } from "./processes.ts"

const ENDING_SIGNALS: readonly NodeJS.Signals[] = ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"]
const OTHER_SIGNALS: readonly NodeJS.Signals[] = ["SIGUSR1", "SIGUSR2"]

/** Passes this process's signals on to whichever child is running. */
export interface SignalRelay {
  child?: ChildProcess
  /** The last signal that asked for an end. */
  readonly received?: NodeJS.Signals
  /** Aborts when that signal came while there was no child to take it. */
  readonly interrupted: AbortSignal
}

/** A terminal sends Ctrl-C to the child itself, and many programs take a second one as "quit now". */
function cameFromKeyboard(signal: NodeJS.Signals): boolean {
  return (
    (signal === "SIGINT" || signal === "SIGQUIT") && processes.one(process.pid)?.terminal === "foreground"
  )
}

export function relaySignals(): SignalRelay {
  const interruption = new AbortController()
  const relay: { -readonly [Key in keyof SignalRelay]: SignalRelay[Key] } = {
    interrupted: interruption.signal,
  }
  for (const signal of [...ENDING_SIGNALS, ...OTHER_SIGNALS]) {
    process.on(signal, () => {
      if (relay.child && !cameFromKeyboard(signal)) relay.child.kill(signal)
      if (!ENDING_SIGNALS.includes(signal)) return
      relay.received = signal
      if (!relay.child) interruption.abort()
    })
  }
  return relay
}

/** Ends this process as the child ended, so that a calling shell stops its loop too. Others only set the exit code. */
export function dieOf(signal: string): void {
  if (signal !== "SIGTERM" && signal !== "SIGINT" && signal !== "SIGHUP") return
  process.removeAllListeners(signal)
  process.kill(process.pid, signal)
}
