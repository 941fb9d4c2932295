import type { MessageState } from "../../../core/message.ts"
import { counted } from "../../../core/words.ts"
import { listMessages, type MessageView } from "../../../outbox/manage.ts"
import type { Page, View, Visit } from "../page.ts"
import { Action, apiPath } from "../parts/actions.tsx"
import { Ago, Empty, Heading, Pill, Section, Table } from "../parts/basics.tsx"
import { FindingList } from "../parts/findings.tsx"
import type { JSX } from "../parts/frame.ts"
import { MESSAGE_TONES } from "../parts/incident-table.tsx"

const MESSAGES_SHOWN = 50

function Remedies({ message: { channel, id } }: { message: MessageView }): JSX.Element {
  const which = (
    <>
      <input type="hidden" name="channel" value={channel} />
      <input type="hidden" name="ids[]" value={id} />
    </>
  )
  return (
    <div class="actions">
      <Action to={apiPath("outbox", "retry")} done="It is being tried again.">
        {which}
        <button type="submit">Retry</button>
      </Action>
      <Action to={apiPath("outbox", "drop")} done="Dropped." confirm={`Drop ${id}? It will never be sent.`}>
        {which}
        <button type="submit">Drop</button>
      </Action>
    </div>
  )
}

function MessageRow({ message }: { message: MessageView }): JSX.Element {
  const { channel, id, kind, state, preview, problem, attempts, createdAt, nextAttemptAt, settledAt } =
    message
  const isOwed = state !== "delivered"
  return (
    <tr>
      <th scope="row">
        <span class="name">{channel}</span>
        <small>
          {kind}
          {attempts > 1 && ` · ${counted(attempts, "try", "tries")}`}
        </small>
      </th>
      <td class="state">
        <Pill tone={MESSAGE_TONES[state]}>{state}</Pill>
      </td>
      <td class="wide">
        {preview ?? <span class="muted">Its body is no longer kept.</span>}
        <small>{id}</small>
        {isOwed && problem && (
          <p class="overdue">
            {problem}{" "}
            {nextAttemptAt && (
              <>
                Next try <Ago at={nextAttemptAt} />.
              </>
            )}
          </p>
        )}
        {isOwed && <Remedies message={message} />}
      </td>
      <td class="number muted">
        <Ago at={isOwed ? createdAt : settledAt} />
      </td>
    </tr>
  )
}

function Messages({ messages, when }: { messages: readonly MessageView[]; when: string }): JSX.Element {
  return (
    <Table look="messages" head={["To", "State", "Message", `>${when}`]}>
      {messages.map((message) => (
        <MessageRow message={message} />
      ))}
    </Table>
  )
}

async function render({ project, survey: { plan, findings } }: Visit): Promise<View> {
  const newest = async (state: MessageState): Promise<MessageView[]> =>
    (await listMessages(project, { state, limit: MESSAGES_SHOWN })).reverse()
  const [pending, rejected, delivered] = [
    await newest("pending"),
    await newest("rejected"),
    await newest("delivered"),
  ]
  const cut = (...lists: readonly MessageView[][]): JSX.Element | false =>
    lists.some(({ length }) => length === MESSAGES_SHOWN) && (
      <p class="muted">
        The newest. <code>stopgap outbox</code> lists more.
      </p>
    )
  const waiting = [...rejected, ...pending]
  const body = (
    <>
      <Heading title="Outbox">
        Every notice, wake and message is stored before it is sent, and tried until it is delivered.
      </Heading>
      <FindingList plan={plan} findings={findings.filter(({ code }) => code === "undelivered")} />
      <Section title="Waiting" aside={cut(pending, rejected)}>
        {waiting.length > 0 ? (
          <Messages messages={waiting} when="Queued" />
        ) : (
          <Empty>Nothing is waiting.</Empty>
        )}
      </Section>
      {delivered.length > 0 && (
        <Section title="Told" aside={cut(delivered)}>
          <Messages messages={delivered} when="Delivered" />
        </Section>
      )}
    </>
  )
  return { title: "Outbox", body }
}

export const outboxPage: Page = { path: "/outbox", tab: "Outbox", render }
