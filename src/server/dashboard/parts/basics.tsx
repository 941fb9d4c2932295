import type { Child, PropsWithChildren } from "hono/jsx"
import { spellMoment, type Zone } from "../../../core/calendar.ts"
import { ago, type Instant, isoTime } from "../../../core/time.ts"
import { subjectPath } from "../links.ts"
import type { Tone } from "../standing.ts"
import { type JSX, useFrame } from "./frame.ts"
import { Icon, type IconName } from "./icons.tsx"

export function Link({
  to,
  children,
  ...rest
}: PropsWithChildren<{ to?: string; class?: string }>): JSX.Element {
  return to && !useFrame().isSnapshot ? (
    <a href={to} {...rest}>
      {children}
    </a>
  ) : (
    <span {...rest}>{children}</span>
  )
}

/** A job, dataset or reader by name, which leads to its page if it has one. */
export function Chip({ kind, name }: { kind: IconName; name: string }): JSX.Element {
  return (
    <Link to={subjectPath(kind, name)} class="chip">
      <Icon name={kind} />
      {name}
    </Link>
  )
}

export function Pill({ tone, children }: PropsWithChildren<{ tone: Tone }>): JSX.Element {
  return <span class={`pill ${tone}`}>{children}</span>
}

interface TimeProps {
  readonly at: Instant | string | null | undefined
  readonly zone?: Zone
  readonly otherwise?: string
}

/** "3 hours ago", which the browser keeps true. */
export function Ago({ at, zone, otherwise = "never" }: TimeProps): JSX.Element {
  const frame = useFrame()
  if (at == null) return <span class="muted">{otherwise}</span>
  const instant = new Date(at).getTime()
  const moment = spellMoment(instant, zone ?? frame.zone)
  return (
    <time datetime={isoTime(instant)} data-ago data-tip={`${moment} ${zone ?? frame.zone}`}>
      {frame.isSnapshot ? moment : ago(instant, frame.now)}
    </time>
  )
}

/** Words of ours, in which a command stands in `backticks`, or at the end after a colon. */
export function Prose({ text }: { text: string }): JSX.Element {
  const marked = text.replace(/(?<=: )stopgap [^`]+$/, "`$&`")
  return <>{marked.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>
}

interface HeadingProps {
  readonly title: Child
  /** What kind of thing the page is about, or the way back to it. */
  readonly above?: Child
  readonly badges?: Child
  readonly actions?: Child
}

export function Heading({
  title,
  above,
  badges,
  actions,
  children,
}: PropsWithChildren<HeadingProps>): JSX.Element {
  return (
    <div class="heading">
      <div>
        {above && <p class="above">{above}</p>}
        <div class="title">
          <h1>{title}</h1>
          {badges}
        </div>
        {children && <div class="lede">{children}</div>}
      </div>
      {actions && <div class="actions">{actions}</div>}
    </div>
  )
}

export function Section({
  title,
  id,
  aside,
  children,
}: PropsWithChildren<{ title: string; id?: string; aside?: Child }>): JSX.Element {
  return (
    <section id={id}>
      <div class="section-head">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  )
}

export function Empty({ children }: PropsWithChildren): JSX.Element {
  return <p class="card empty">{children}</p>
}

export type Fact = readonly [label: string, value: Child]

/** Leaves out those that have no value. As `tiles`, they are the few figures that a page opens with. */
export function Facts({
  facts,
  look = "facts",
}: {
  facts: readonly Fact[]
  look?: "facts" | "tiles"
}): JSX.Element {
  return (
    <dl class={`card ${look}`}>
      {facts
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  )
}

/** A heading that starts with ">" stands over numbers, at the right. */
export function Table({
  look,
  head,
  children,
}: PropsWithChildren<{ look: string; head: readonly string[] }>): JSX.Element {
  return (
    <div class="card">
      <table class={`list ${look}`}>
        <thead>
          <tr>
            {head.map((name) => (
              <th scope="col" class={name.startsWith(">") ? "number" : undefined}>
                {name.replace(/^>/, "")}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  )
}

export function Notice({ tone, children }: PropsWithChildren<{ tone: Tone }>): JSX.Element {
  return <p class={`notice ${tone}`}>{children}</p>
}
