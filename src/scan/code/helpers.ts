import { isDataFile } from "../paths.ts"
import { type Call, type Touch, touchesOf } from "./calls.ts"
import type { Token } from "./tokens.ts"

/** Stands in for a parameter, to see what a call would do to a file that was passed. No call is guessed to use it. */
const PROBE = "parameter"

/** Learns which parameters a program's own functions read or write, so that their calls can be understood. */
export class Helpers {
  readonly #modes = new Map<string, ("reads" | "writes" | undefined)[]>()
  #current = { name: "", parameters: [] as readonly string[] }

  define(name: string, parameters: readonly string[]): void {
    this.#current = { name, parameters: parameters.filter((parameter) => parameter !== "self") }
  }

  isParameter(tokens: readonly Token[]): boolean {
    return tokens.length === 1 && this.#current.parameters.includes(tokens[0]?.text ?? "")
  }

  /** Notes what a call does with the parameters of the function that was defined last. */
  learn(call: Call, receiver: readonly Token[], args: readonly (readonly Token[])[]): void {
    const { name, parameters } = this.#current
    for (const [position, parameter] of parameters.entries()) {
      const isIt = (tokens: readonly Token[] = []): boolean =>
        tokens.length === 1 && tokens[0]?.text === parameter
      if (!isIt(receiver) && !args.some(isIt)) continue
      const { mode } =
        touchesOf({
          ...call,
          receiver: isIt(receiver) ? PROBE : call.receiver,
          args: call.args.map((value, index) => (isIt(args[index]) ? PROBE : value)),
        }).find(({ path }) => path === PROBE) ?? {}
      const modes = this.#modes.get(name) ?? []
      if (mode === "writes" || (mode === "reads" && !modes[position])) modes[position] = mode
      this.#modes.set(name, modes)
    }
  }

  /** What a call of one of those functions does to files. */
  touchesOf({ name, args }: Call): Touch[] {
    return args.flatMap((path, position) => {
      const mode = this.#modes.get(name)?.[position]
      return mode && isDataFile(path) && !/\s/.test(path) ? [{ mode, path }] : []
    })
  }
}
