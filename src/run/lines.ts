import { StringDecoder } from "node:string_decoder"

/** Past this a line is read in pieces, cut at a space, so that output with no line ends takes no more memory. */
const LONGEST_LINE = 2 ** 20

export interface LineSplitter {
  write(chunk: Buffer): void
  end(): void
}

/** A lone carriage return ends a line too: progress meters write them. Empty lines are passed over. */
export function splitLines(onLine: (line: string) => void): LineSplitter {
  const decoder = new StringDecoder("utf8")
  let rest = ""
  return {
    write(chunk) {
      const [first = "", ...others] = decoder.write(chunk).split(/[\r\n]/)
      rest += first
      for (const line of others) {
        if (rest) onLine(rest)
        rest = line
      }
      if (rest.length <= LONGEST_LINE) return
      const space = rest.lastIndexOf(" ")
      const cut = space > LONGEST_LINE / 2 ? space : rest.length
      onLine(rest.slice(0, cut))
      rest = rest.slice(cut)
    },
    end() {
      const last = rest + decoder.end()
      if (last) onLine(last)
      rest = ""
    },
  }
}
