import { basename } from "node:path"
import { parseDuration, SECOND, spellDuration } from "../../core/time.ts"
import type { Scheduled, Step } from "../model.ts"
import { UNKNOWN } from "../paths.ts"

interface Directive {
  readonly key: string
  readonly value: string
  readonly line: number
}

const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\])+/g

function directivesIn(text: string): Directive[] {
  const directives: Directive[] = []
  let line = 1
  for (const entry of text.split(/(?<!\\)\n/)) {
    const [, key, value = ""] = /^\s*(\w+)\s*=(.*)/s.exec(entry) ?? []
    if (key) directives.push({ key, value: value.replaceAll("\\\n", " ").trim(), line })
    line += entry.split("\n").length
  }
  return directives
}

/** An empty value resets the list. */
function listOf(directives: readonly Directive[], key: string): Directive[] {
  const all = directives.filter((directive) => directive.key === key)
  return all.slice(all.findLastIndex(({ value }) => !value) + 1)
}

function lastOf(directives: readonly Directive[], key: string): string | undefined {
  return listOf(directives, key).at(-1)?.value
}

function wordsOf(value: string): string[] {
  return (value.match(WORD) ?? []).map((word) =>
    word.replace(
      /"((?:\\.|[^"\\])*)"|'([^']*)'/g,
      (_, double?: string, single?: string) => single ?? double?.replace(/\\(["\\])/g, "$1") ?? "",
    ),
  )
}

/** A span with no unit is in seconds. */
function spanOf(value: string | undefined): number | undefined {
  if (value === undefined) return undefined
  return /^\d+$/.test(value) ? Number(value) * SECOND : parseDuration(value)
}

function serviceSteps(file: string, service: readonly Directive[], home: string): Step[] {
  const specified = (value: string): string =>
    value.replace(/%(.)/g, (_, letter) => (letter === "%" ? "%" : letter === "h" ? home : UNKNOWN))
  const settings = listOf(service, "Environment").flatMap(({ value }) => wordsOf(specified(value)))
  const variables: Record<string, string> = {
    HOME: home,
    ...Object.fromEntries(settings.map((setting) => setting.split(/=(.*)/s))),
  }
  const expanded = (word: string): string =>
    word.replace(/\$\$|\$\{(\w+)\}|^\$(\w+)$/g, (whole, a, b) =>
      whole === "$$" ? "$" : (variables[a ?? b] ?? UNKNOWN),
    )
  const cwd = specified(lastOf(service, "WorkingDirectory") ?? "")
    .replace(/^-/, "")
    .replace(/^~/, home)
    .replace(/^\*\/?/, "")
  return ["ExecStartPre", "ExecStart", "ExecStartPost"]
    .flatMap((key) => listOf(service, key))
    .map(({ value, line }) => ({
      file,
      line,
      cwd,
      variables,
      command: wordsOf(specified(value.replace(/^[-@:+!]+/, ""))).map(expanded),
    }))
}

/** The name of the unit that a timer starts. */
export function serviceOf(file: string, text: string): string {
  return lastOf(directivesIn(text), "Unit") ?? basename(file).replace(/timer$/, "service")
}

export function timerJob(
  file: string,
  text: string,
  service: { file: string; text: string },
  home = UNKNOWN,
): Scheduled {
  const timer = directivesIn(text)
  const directives = directivesIn(service.text)
  const calendars = listOf(timer, "OnCalendar")
  const interval = spanOf(lastOf(timer, "OnUnitActiveSec") ?? lastOf(timer, "OnUnitInactiveSec"))
  const schedules = [
    ...calendars.map(({ value }) => value),
    ...(interval ? [`every ${spellDuration(interval)}`] : []),
  ]
  const user = lastOf(directives, "User")
  const excused = listOf(directives, "ExecStart").filter(({ value }) => /^[@:+!]*-/.test(value))
  return {
    file,
    line: timer.find(({ key }) => key.startsWith("On"))?.line ?? 1,
    scheduler: "systemd",
    label: basename(file, ".timer"),
    schedules: schedules.length ? schedules : ["@reboot"],
    delay: spanOf(lastOf(timer, "RandomizedDelaySec")),
    user,
    steps: serviceSteps(service.file, directives, user ? UNKNOWN : home),
    flaws: excused.map(({ line }) => ({
      file: service.file,
      line,
      code: "hidden-exit",
      sentence: "The - before this command makes systemd count its failure as success.",
      next: "Remove the -.",
    })),
  }
}
