import { type DependencyMap, idOf, type MapNode, mapAround, mapOf } from "../../../core/map.ts"
import { type Absence, type Loss, without } from "../../../core/without.ts"
import { figure } from "../../../core/words.ts"
import { subjectPath } from "../links.ts"
import { drawingOf, islandsOf } from "../map/layout.ts"
import { aroundPath, Box, Island, MapLegend } from "../map/parts.tsx"
import { NotFound, type Page, type View, type Visit } from "../page.ts"
import { Ago, Empty, Heading, Link, Prose, Section, Table } from "../parts/basics.tsx"
import type { JSX } from "../parts/frame.ts"
import { Pager, paged } from "../parts/pager.tsx"

const ISLANDS_A_PAGE = 12
const BOXES_A_PAGE = 60
/** Past this a drawing is slow to lay out, and no help to anyone. */
const MOST_EDGES_DRAWN = 120

const isFailing = ({ state }: MapNode): boolean => state === "failing"

function effectText({ kind, effect, rule }: Loss): string {
  if (effect === "stale")
    return rule ? `Goes stale, by its ${rule}` : "Goes stale unnoticed: it has no max_age"
  if (effect === "stops") return "Stops"
  return kind === "job" ? "Runs on old data" : "Gets old data"
}

function Losses({ absence: { losses, covered } }: { absence: Absence }): JSX.Element {
  const row = (kind: string, name: string, effect: string, at?: number): JSX.Element => (
    <tr>
      <th scope="row">
        <Link to={subjectPath(kind, name)} class="name">
          {name}
        </Link>
      </th>
      <td class="state muted">{kind}</td>
      <td>{effect}</td>
      <td class="number">
        <Ago at={at} otherwise="–" />
      </td>
    </tr>
  )
  return (
    <Table look="plain" head={["Name", "Kind", "What happens", ">When"]}>
      {losses.map((loss) => row(loss.kind, loss.name, effectText(loss), loss.at))}
      {covered.map(({ job, by }) => row("job", job, `Goes on: ${by} does it`))}
    </Table>
  )
}

function WhatIf({ map, name }: { map: DependencyMap; name: string | undefined }): JSX.Element | null {
  const feeding = new Set(map.edges.map(({ from }) => from))
  const names = new Set(
    map.nodes
      .filter(({ id, kind }) => feeding.has(id) && (kind === "person" || kind === "job"))
      .map((node) => node.name),
  )
  if (names.size === 0) return null
  return (
    <form class="action" action="/map">
      <select name="without" aria-label="Person or job">
        {[...names].sort().map((other) => (
          <option selected={other === name}>{other}</option>
        ))}
      </select>
      <button type="submit">What if it stops?</button>
    </form>
  )
}

function Boxes({
  title,
  nodes,
  url,
  param,
  to,
}: {
  title: string
  nodes: readonly MapNode[]
  url: URL
  param: string
  to?: (id: string) => string
}): JSX.Element | null {
  if (nodes.length === 0) return null
  const { items, paging } = paged(
    nodes.toSorted((a, b) => Number(isFailing(b)) - Number(isFailing(a))),
    url,
    param,
    BOXES_A_PAGE,
  )
  return (
    <Section title={title} id={param}>
      <div class="boxes">
        {items.map((node) => (
          <Box node={node} to={to?.(node.id)} />
        ))}
      </div>
      <Pager paging={paging} />
    </Section>
  )
}

async function render({ survey, url }: Visit): Promise<View> {
  const whole = mapOf(survey)
  const absent = url.searchParams.get("without")
  const absence = absent === null ? undefined : without(survey, absent, survey.now)
  const id = absence ? idOf(absence) : url.searchParams.get("around")
  const focus = whole.nodes.find((node) => node.id === id)
  if (id !== null && !focus) throw new NotFound(`The map has no ${id}.`)

  const islands = islandsOf(focus ? mapAround(whole, [focus.id]) : whole)
  const alone = islands.filter(({ edges }) => edges.length === 0).flatMap(({ nodes }) => nodes)
  const crowded = islands.filter(({ edges }) => edges.length > MOST_EDGES_DRAWN).flatMap(({ nodes }) => nodes)
  const drawn = islands
    .filter(({ edges }) => edges.length > 0 && edges.length <= MOST_EDGES_DRAWN)
    .sort(
      (a, b) =>
        Number(b.nodes.some(isFailing)) - Number(a.nodes.some(isFailing)) || b.nodes.length - a.nodes.length,
    )
  const { items, paging } = paged(drawn, url, "islands", ISLANDS_A_PAGE)
  const drawings = await Promise.all(items.map(drawingOf))

  const title = focus ? `${absence ? "Without" : "Around"} ${focus.name}` : "Map"
  const body = (
    <>
      <Heading
        above={focus && <Link to="/map">Map</Link>}
        title={title}
        actions={<WhatIf map={whole} name={absence?.name} />}
      >
        {absence
          ? "What goes stale, and when, if it stops now."
          : "Who and what each reader depends on, from the top down."}
      </Heading>
      {absence && <Losses absence={absence} />}
      <section id="islands" aria-label="Dependencies">
        <MapLegend />
        {drawings.length > 0 && (
          <div class="islands">
            {drawings.map((drawing) => (
              <Island drawing={drawing} />
            ))}
          </div>
        )}
        {whole.edges.length === 0 && (
          <Empty>
            <Prose text="Nothing is connected yet. Say what each job `reads` and `produces`, and name the `readers`." />
          </Empty>
        )}
        <Pager paging={paging} />
      </section>
      <Boxes
        title={`Too many to draw at once: choose one of these ${figure(crowded.length)}`}
        nodes={crowded}
        url={url}
        param="crowded"
        to={focus ? undefined : aroundPath}
      />
      <Boxes title="On their own" nodes={alone} url={url} param="alone" />
    </>
  )
  return { title, body }
}

export const mapPage: Page = { path: "/map", tab: "Map", render }
