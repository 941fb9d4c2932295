import { closedIncidents, openIncidents } from "../../../watch/incidents.ts"
import { listMutes, type MutedSubject } from "../../../watch/mutes.ts"
import { subjectPath } from "../links.ts"
import type { Page, View, Visit } from "../page.ts"
import { MuteAction } from "../parts/actions.tsx"
import { Ago, Empty, Heading, Link, Section, Table } from "../parts/basics.tsx"
import type { JSX } from "../parts/frame.ts"
import { IncidentTable } from "../parts/incident-table.tsx"
import { Pager, paged } from "../parts/pager.tsx"

const INCIDENTS_SHOWN = 50

function Mutes({ mutes }: { mutes: readonly MutedSubject[] }): JSX.Element {
  return (
    <Table look="plain" head={["Subject", "Muted", ">Until"]}>
      {mutes.map(({ subjectKind, subject, since, until, by }) => (
        <tr>
          <th scope="row">
            <Link to={subjectPath(subjectKind, subject)} class="name">
              {subject}
            </Link>
          </th>
          <td class="state muted">
            <Ago at={since} />
            {by && `, by ${by}`}
          </td>
          <td class="number wide">
            <MuteAction name={subject} until={until} />
          </td>
        </tr>
      ))}
    </Table>
  )
}

async function render({ project, survey: { plan }, url }: Visit): Promise<View> {
  const open = paged(await openIncidents(project), url, "open", INCIDENTS_SHOWN)
  const closed = await closedIncidents(project, INCIDENTS_SHOWN)
  const mutes = await listMutes(project)
  const body = (
    <>
      <Heading title="Incidents">
        What went wrong, and who was told. A notice counts as told only once it is delivered.
      </Heading>
      <Section title="Open" id="open">
        {open.items.length > 0 ? (
          <IncidentTable plan={plan} incidents={open.items} />
        ) : (
          <Empty>No incident is open.</Empty>
        )}
        <Pager paging={open.paging} />
      </Section>
      {mutes.length > 0 && (
        <Section title="Muted">
          <Mutes mutes={mutes} />
        </Section>
      )}
      {closed.length > 0 && (
        <Section title="Recently closed">
          <IncidentTable plan={plan} incidents={closed} />
        </Section>
      )}
    </>
  )
  return { title: "Incidents", body }
}

export const incidentsPage: Page = { path: "/incidents", tab: "Incidents", render }
