/** One process, told apart from any other that has had or will have its pid. */
export interface Identity {
  readonly host: string
  /** The boot and container in which `pid` has its meaning. */
  readonly pidSpace: string
  readonly pid: number
  readonly start: string
}
