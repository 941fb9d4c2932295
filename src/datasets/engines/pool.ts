import { SECOND } from "../../core/time.ts"

/** Connections to one server. Work that comes one piece at a time uses a single one. */
export interface Pool<Connection> {
  /** The connection is dropped if `signal` aborts, or if it is released as spoiled. */
  take(signal: AbortSignal): Promise<[Connection, release: (isSpoiled: boolean) => void]>
  use<Result>(signal: AbortSignal, work: (connection: Connection) => Promise<Result>): Promise<Result>
  close(): void
}

export interface Connector<Connection> {
  connect(signal: AbortSignal): Promise<Connection>
  /** At once, failing whatever it is doing. */
  drop(connection: Connection): void
  end(connection: Connection): void
}

/** A connection keeps its locks on the tables that it has read, which would hold up whoever wants to replace one. */
const LIFETIME = SECOND

export function poolOf<Connection>({ connect, drop, end }: Connector<Connection>): Pool<Connection> {
  const idle = new Set<Connection>()
  const retired = new Set<Connection>()
  // A server that cannot be reached is waited for once, not once for each of its tables.
  let refusal: unknown

  const retire = (connection: Connection): void => {
    if (idle.delete(connection)) end(connection)
    else retired.add(connection)
  }

  const open = async (signal: AbortSignal): Promise<Connection> => {
    try {
      const connection = await connect(signal)
      setTimeout(retire, LIFETIME, connection).unref()
      return connection
    } catch (error) {
      if (!signal.aborted) refusal = error
      throw error
    }
  }

  const take: Pool<Connection>["take"] = async (signal) => {
    signal.throwIfAborted()
    if (refusal) throw refusal
    const [free] = idle
    const connection = free && idle.delete(free) ? free : await open(signal)
    const abort = (): void => drop(connection)
    signal.addEventListener("abort", abort)
    const release = (isSpoiled: boolean): void => {
      signal.removeEventListener("abort", abort)
      if (isSpoiled || signal.aborted) drop(connection)
      else if (retired.delete(connection)) end(connection)
      else idle.add(connection)
    }
    return [connection, release]
  }

  return {
    take,
    async use(signal, work) {
      const [connection, release] = await take(signal)
      let isSpoiled = true
      try {
        const result = await work(connection)
        isSpoiled = false
        return result
      } finally {
        release(isSpoiled)
      }
    },
    close() {
      for (const connection of idle) retire(connection)
    },
  }
}
