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

export function poolOf<Connection>({ connect, drop, end }: Connector<Connection>): Pool<Connection> {
  const idle: Connection[] = []
  // A server that cannot be reached is waited for once, not once for each of its tables.
  let refusal: unknown

  const take: Pool<Connection>["take"] = async (signal) => {
    signal.throwIfAborted()
    if (refusal) throw refusal
    const connection =
      idle.pop() ??
      (await connect(signal).catch((error) => {
        if (!signal.aborted) refusal = error
        throw error
      }))
    const abort = (): void => drop(connection)
    signal.addEventListener("abort", abort)
    const release = (isSpoiled: boolean): void => {
      signal.removeEventListener("abort", abort)
      if (isSpoiled || signal.aborted) drop(connection)
      else idle.push(connection)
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
      for (const connection of idle.splice(0)) end(connection)
    },
  }
}
