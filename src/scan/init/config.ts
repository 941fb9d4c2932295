import { parse } from "node:path"
import { Document, isCollection, type Node, YAMLMap } from "yaml"
import { groupBy } from "../../core/group.ts"
import { spellRhythm } from "../../core/habit.ts"
import { earliest } from "../../core/schedule/schedule.ts"
import { DEFAULT_GRACE } from "../../core/schedule/slots.ts"
import { HOUR, spellDuration } from "../../core/time.ts"
import { listed } from "../../core/words.ts"
import { SELF } from "../../package.ts"
import type { Setting } from "../../project.ts"
import { type Access, type Actor, distinct, type FoundJob, type Scan, usesOf } from "../model.ts"
import { Names } from "../naming.ts"
import { isPattern, shown, shownPlace } from "../paths.ts"
import { expectable, longestWait } from "../schedules/timing.ts"
import { shellLine } from "../shell/quote.ts"
import { type Candidate, candidatesOf, datasetFields, datasetWishes, type Fields } from "./datasets.ts"

interface Entry {
  readonly name: string
  readonly notes: readonly (string | undefined)[]
  readonly fields: Fields
}

type Dataset = Candidate & { readonly key: string }

export interface Draft {
  readonly text: string
  readonly jobs: readonly string[]
  readonly datasets: readonly string[]
  readonly readers: readonly string[]
}

const OPENING = ` Drafted by stopgap init. Read it through: each value is a proposal.`
const CLOSING = ` To be told of findings, add a channel:
 notify: [phone]
 channels:
   phone: { ntfy: "\${NTFY_URL}" }`

/** Only crontab lines are wrapped by `init`. */
function howToReport({ scheduler, name }: FoundJob, config: string): string | undefined {
  const wrapper = shellLine([...SELF, "run", name, "--config", config, "--"])
  return {
    cron: undefined,
    "run-parts": `Move it out of that folder, and start it with: ${wrapper}`,
    systemd: `Put this before the command of its ExecStart=: ${wrapper}`,
    launchd: `Put this before its ProgramArguments: ${wrapper}`,
    github: `End it with a request to the address that this prints: stopgap url ${name}`,
  }[scheduler]
}

function listField(key: string, values: readonly string[]): Fields {
  return values.length ? { [key]: [values] } : {}
}

/** Drafts a config from a scan, for the folder `setting.plan.dir`. */
class Drafter {
  readonly #datasets: readonly Dataset[]
  readonly #jobs: readonly FoundJob[]
  readonly #jobNames: Names
  readonly #touched: Map<string, { readonly dataset: Dataset }[]>

  constructor(
    private readonly scan: Scan,
    private readonly config: string,
    private readonly setting: Setting,
  ) {
    const names = new Names()
    this.#datasets = candidatesOf(scan).map((candidate) => ({
      ...candidate,
      key: names.take(...datasetWishes(candidate)),
    }))
    this.#jobs = scan.jobs.filter(({ stopgap }) => stopgap !== "is-it")
    this.#jobNames = new Names(scan.jobs.map(({ name }) => name))
    const touches = this.#datasets.flatMap((dataset) =>
      dataset.uses.map(({ mode, by }) => ({ dataset, how: `${mode} ${by.name}` })),
    )
    this.#touched = groupBy(touches, ({ how }) => how)
  }

  #keys(actor: string, mode: Access["mode"]): string[] {
    return [...new Set(this.#touched.get(`${mode} ${actor}`)?.map(({ dataset }) => dataset.key))]
  }

  #flow(actor: string): Fields {
    const produces = this.#keys(actor, "writes")
    return {
      ...listField(
        "reads",
        this.#keys(actor, "reads").filter((key) => !produces.includes(key)),
      ),
      ...listField("produces", produces),
    }
  }

  #faults(kind: string, subject: string): string[] {
    return this.scan.findings
      .filter((finding) => finding.subjectKind === kind && finding.subject === subject)
      .map(({ code, sentence }) => `${code}: ${sentence}`)
  }

  #actors(mode: Access["mode"], datasets: readonly Dataset[]): Actor[] {
    const actors = datasets.flatMap((dataset) => usesOf(dataset, mode).map(({ by }) => by))
    return distinct(actors, ({ name }) => name).filter(({ kind }) => kind !== "job")
  }

  /** The log that the job's own line appends to, which holds what the job would otherwise print. */
  #log({ name, file, line }: FoundJob): Fields {
    const log = this.scan.resources.find(
      ({ path = "", uses }) =>
        /^\/.*\.log$/.test(path) &&
        !isPattern(path) &&
        uses.some((use) => use.by.name === name && use.file === file && use.line === line),
    )
    return log?.path ? { log: [shown(this.setting.plan.dir, log.path)] } : {}
  }

  #scheduled(): Entry[] {
    return Array.from(
      groupBy(this.#jobs, ({ name }) => name),
      ([name, lines]) => {
        const [job] = lines
        const expected = expectable(lines.flatMap(({ schedules }) => schedules))
        const delay = job.scheduler === "github" ? HOUR : job.delay
        const fields: Fields = {
          ...(expected.length > 0 && { expected: [expected.length > 1 ? expected : expected[0]] }),
          ...(job.timezone && { timezone: [job.timezone] }),
          ...(delay && { grace: [spellDuration(delay + DEFAULT_GRACE), "its scheduler may start it late"] }),
          ...this.#flow(name),
          ...this.#log(job),
        }
        const origin = `From ${listed(lines.map((line) => shownPlace(this.scan.root, line)))}.`
        return {
          name,
          fields,
          notes: [
            origin,
            job.stopgap ? undefined : howToReport(job, this.config),
            ...this.#faults("job", name),
          ],
        }
      },
    )
  }

  #withCode(code: string): Dataset[] {
    const subjects = new Set(
      this.scan.findings.filter((finding) => finding.code === code).map(({ subject }) => subject),
    )
    return this.#datasets.filter(({ name }) => subjects.has(name))
  }

  #unscheduled(): Entry[] {
    return this.#actors("writes", this.#withCode("unscheduled")).map(({ name: file }) => ({
      name: this.#jobNames.take(parse(file).name),
      notes: [
        `Nothing starts ${shown(this.scan.root, file)}. Give it run: and schedule:, or by: if a person does.`,
      ],
      fields: this.#flow(file),
    }))
  }

  #kept(): Entry[] {
    return this.scan.keepers.flatMap(({ person, resource, history }) => {
      const key = this.#datasets.find(({ name }) => name === resource)?.key
      if (!key) return []
      const rhythm: Fields = history
        ? { expected: [`every ${spellDuration(history.every)}`], grace: [spellDuration(history.every)] }
        : {}
      const note = `${person} ${history ? `changes ${resource} ${spellRhythm(history.every)}` : `owns ${resource}`}. Name a second person with stand_in:.`
      return [
        {
          name: this.#jobNames.take(`update-${key}`),
          notes: [note],
          fields: { by: [person], ...rhythm, produces: [[key]] },
        },
      ]
    })
  }

  jobs(): Entry[] {
    return [...this.#scheduled(), ...this.#unscheduled(), ...this.#kept()]
  }

  async datasets(): Promise<Entry[]> {
    const entries: Entry[] = []
    const wanting = new Set(
      ["no-producer", "unscheduled", "single-person"].flatMap((code) => this.#withCode(code)),
    )
    for (const dataset of this.#datasets) {
      const writers = new Set(usesOf(dataset, "writes").map(({ by }) => by.name))
      const producers = this.#jobs.filter(({ name }) => writers.has(name))
      const wait = earliest(producers.map(({ schedules }) => longestWait(schedules, this.setting.clock())))
      const { fields, note } = await datasetFields(this.setting, dataset, wait)
      const external: Fields =
        producers.length || wanting.has(dataset) ? {} : { external: [true, "no scheduled job writes it"] }
      entries.push({
        name: dataset.key,
        notes: [...this.#faults("dataset", dataset.name), note],
        fields: { ...fields, ...external },
      })
    }
    return entries
  }

  readers(): Entry[] {
    const names = new Names()
    return this.#actors("reads", this.#datasets).map(({ kind, name: file }) => ({
      name: names.take(parse(file).base),
      notes: [shown(this.scan.root, file)],
      fields: { kind: [kind === "screen" ? "screen" : "script"], reads: [this.#keys(file, "reads")] },
    }))
  }
}

/** File names can hold anything, and a line break would end a comment. */
function remark(text: string): string {
  return ` ${text.replace(/[\p{Cc}\u2028\u2029]/gu, " ")}`
}

function section(document: Document, entries: readonly Entry[]): YAMLMap {
  const map = new YAMLMap()
  for (const [index, { name, notes, fields }] of entries.entries()) {
    const body = new YAMLMap()
    for (const [key, [value, comment]] of Object.entries(fields)) {
      const node: Node = document.createNode(value, { flow: true, aliasDuplicateObjects: false })
      if (key === "expected" && !isCollection(node)) Object.assign(node, { type: "QUOTE_DOUBLE" })
      body.set(key, Object.assign(node, { comment: comment && remark(comment) }))
    }
    const commentBefore = notes.flatMap((note) => (note ? remark(note) : [])).join("\n")
    map.items.push(
      document.createPair(
        Object.assign(document.createNode(name), { commentBefore, spaceBefore: index > 0 }),
        body,
      ),
    )
  }
  return map
}

export async function draftConfig(scan: Scan, config: string, setting: Setting): Promise<Draft> {
  const drafter = new Drafter(scan, config, setting)
  const sections = { jobs: drafter.jobs(), datasets: await drafter.datasets(), readers: drafter.readers() }
  const document = new Document({})
  for (const [index, [title, entries]] of Object.entries(sections).entries()) {
    if (entries.length)
      document.set(
        Object.assign(document.createNode(title), { spaceBefore: index > 0 }),
        section(document, entries),
      )
  }
  Object.assign(document, { commentBefore: OPENING, comment: CLOSING })
  const namesOf = (entries: readonly Entry[]): string[] => entries.map(({ name }) => name)
  return {
    text: document.toString({ lineWidth: 0, flowCollectionPadding: false }),
    jobs: namesOf(sections.jobs),
    datasets: namesOf(sections.datasets),
    readers: namesOf(sections.readers),
  }
}
