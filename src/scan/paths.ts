// A path that was found in a script is absolute, or else floating: it hangs from a folder that is not known.
// In either kind, * stands for a part that is only decided at run time.
import { basename, isAbsolute, join, normalize } from "node:path"
import picomatch from "picomatch"
import type { Place } from "./model.ts"

export const UNKNOWN = "*"
/** Longer values are not paths or commands, and a script could double one without end. */
const LONGEST_VALUE = 20_000

export const DATA_EXTENSIONS =
  "csv|tsv|jsonl|ndjson|geojson|json|parquet|xlsx|sqlite3|sqlite|db|log|txt|xml|dat"
const DATA_FILE = new RegExp(`\\.(${DATA_EXTENSIONS})$`, "i")
/** Owned by the system's packages, whose scripts are not the user's to mend. */
const SYSTEM_FOLDER = /^\/(s?bin|lib\w*|snap|nix|System|opt\/homebrew|usr\/(s?bin|lib\w*|share))\//

export function bounded(value: string): string {
  return value.length > LONGEST_VALUE ? UNKNOWN : value
}

/** The path that `written` means in `cwd`; none if it is a URL, a device or another machine's. */
export function pathFrom(cwd: string, written: string): string | undefined {
  if (!written || /^[\w.@*-]+:|^\/(dev|proc|sys)\/|^-|[\n\0<>|"{]/.test(written) || written.length > 1024)
    return undefined
  const path = written.replace(/\*+/g, UNKNOWN)
  const floating = /^[*~]\/+(.*)/.exec(path)?.[1]
  const whole = floating ?? (isAbsolute(path) || path === UNKNOWN ? path : join(cwd, path))
  return normalize(whole).replace(/(?<=.)\/$/, "")
}

export function isPattern(path: string): boolean {
  return path.includes(UNKNOWN)
}

/** Whether too little is known of it to tell it from other files. */
export function isVague(path: string): boolean {
  return /^[*.]*$|^\*\.\w+$/.test(path.replace(/^(\*\/)+/, "")) || basename(path) === UNKNOWN
}

export function isDataFile(path: string): boolean {
  return DATA_FILE.test(path) && path !== "console.log"
}

/** Files of rows, as opposed to documents that may as well hold settings. */
export function isRecords(path: string): boolean {
  return /\.(csv|tsv|jsonl|ndjson|parquet|xlsx|log)$/i.test(path)
}

/** Credentials and process ids are passed between programs too, but nobody takes them for data. */
export function isPlumbing(path: string): boolean {
  return /secret|credential|token|passw|auth\b|cookie|keys?\b|\bpid$|\block$/i.test(basename(path))
}

export function isSystemFile(path: string): boolean {
  return SYSTEM_FOLDER.test(path)
}

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`)
}

export function endsWithPath(path: string, tail: string): boolean {
  return path === tail || path.endsWith(`/${tail}`)
}

/** Whether two file names, either of which may be a pattern, can be the same. */
export function namesMeet(a: string, b: string): boolean {
  const fits = (name: string, pattern: string): boolean =>
    isPattern(pattern) && picomatch.isMatch(name, pattern, { dot: true })
  return a === b || fits(a, b) || fits(b, a)
}

/** Relative to the scanned folder, where it lies inside. */
export function shown(root: string | undefined, path: string): string {
  return root && isInside(root, path) ? path.slice(root.length).replace(/^\//, "") || "." : path
}

export function shownPlace(root: string | undefined, { file, line }: Place): string {
  return `${shown(root, file)}:${line}`
}

/** Turns an offset in `text`, which begins at `start`, into a place. */
export function placesIn(text: string, start: Place): (offset: number) => Place {
  let breaks: number[] | undefined
  return (offset) => {
    breaks ??= Array.from(text.matchAll(/\n/g), ({ index }) => index)
    let low = 0
    for (let high = breaks.length; low < high; ) {
      const middle = (low + high) >> 1
      if ((breaks[middle] ?? 0) < offset) low = middle + 1
      else high = middle
    }
    return { file: start.file, line: start.line + low }
  }
}

export function isTestFile(path: string): boolean {
  return /\/(tests?|__tests__|spec|fixtures|testdata)\/|\/test_[^/]*$|[._](test|spec)\.\w+$/.test(path)
}
