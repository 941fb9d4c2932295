import { type Command, InvalidArgumentError, Option } from "commander"

export interface AddressOptions {
  readonly port?: number
  readonly host?: string
  readonly url?: string
}

function portArgument(written: string): number {
  if (/^\d{1,5}$/.test(written) && Number(written) <= 65_535) return Number(written)
  throw new InvalidArgumentError("Give a port from 0 to 65535.")
}

export function withPort(command: Command, description: string): Command {
  return command
    .option("--port <number>", description, portArgument)
    .addOption(
      new Option("--url <address>", "where others reach it, if by a name or a proxy").env("STOPGAP_URL"),
    )
}

export function withListening(command: Command): Command {
  return withPort(command, "the port to listen on (default: 4780; 0 takes any free one)").option(
    "--host <address>",
    "the address to listen on (default: 127.0.0.1)",
  )
}

/** Aborts at the first TERM or INT, which then no longer ends the process by itself. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController()
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => stop.abort())
  return stop.signal
}
