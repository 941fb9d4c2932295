import { parse } from "node:path"
import { credentialsIn, redactor, SECRET_NAME } from "../core/redaction.ts"
import type { Scheduled } from "./model.ts"
import { shellLine } from "./shell/quote.ts"

const LONGEST_NAME = 60
const FIRST_PROGRAM = /(?:cd \S+ *(?:&&|;) *|\w+=\S* +)*([\w./-]+)/
const GENERIC = /^(main|__main__|index|run|cron|job|app|start|scripts?|s?bin|src)$/
const SETTING = /([\w-]+)(?:=|: *|(?<=--[\w-]+) )(?:["']?(?:Bearer|Basic) +)?["']?([^\s"'&;$]{4,})/g
const PASSWORD_OPTION =
  /(?:mysql|mariadb)\S* .*?-p["']?([^\s"'$]+)|\s(?:-u|--user) +["']?[^\s:]+:([^\s"'$]+)|hc-ping\.com\/([\w-]+)/g

function asName(text: string): string {
  const name = text.replace(/[^\p{L}\p{N}_.]+/gu, "-").slice(0, LONGEST_NAME)
  return name.replace(/^[-._]+|[-._]+$/g, "") || "job"
}

/** Hands out names that a config accepts, each once. */
export class Names {
  readonly #taken: Set<string>
  readonly #counts = new Map<string, number>()

  constructor(taken: Iterable<string> = []) {
    this.#taken = new Set(taken)
  }

  take(wish: string, otherwise = wish): string {
    const plain = asName(this.#taken.has(asName(wish)) ? otherwise : wish)
    let count = this.#counts.get(plain) ?? 1
    let name = plain
    while (this.#taken.has(name)) name = `${plain}-${++count}`
    this.#counts.set(plain, count)
    this.#taken.add(name)
    return name
  }
}

/** What a job would be called: by its scheduler's label, or after the program that does its work. */
export function nameWish(job: Scheduled, work: string | undefined): string {
  if (job.label) return job.label
  const path = work ?? FIRST_PROGRAM.exec(shellLine(job.steps[0]?.command ?? ""))?.[1] ?? ""
  const { name, dir } = parse(path)
  const folder = dir.split("/").findLast((part) => /\w/.test(part) && !GENERIC.test(part))
  return (GENERIC.test(name) && folder) || name
}

/** People write passwords into crontabs, and paste a scan's output into tickets. */
export function withoutCredentials(command: string): string {
  const settings = Array.from(command.matchAll(SETTING), ([, name = "", value = ""]) =>
    SECRET_NAME.test(name) && !value.startsWith("/") ? value : "",
  )
  const passwords = Array.from(command.matchAll(PASSWORD_OPTION), (match) => match.slice(1).join(""))
  return redactor([...settings, ...passwords, ...credentialsIn(command)])(command)
}
