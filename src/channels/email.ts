import { createHash } from "node:crypto"
import { once } from "node:events"
import { connect } from "node:net"
import { createTransport, type SendMailOptions } from "nodemailer"
import { DELIVERED, type Delivery } from "../core/delivery.ts"
import { codeOf, messageOf, StopgapError } from "../core/errors.ts"
import { headline, type Message } from "../core/message.ts"
import type { ChannelTarget } from "../core/plan/channel.ts"
import { spellDuration } from "../core/time.ts"
import { shortened } from "../core/words.ts"
import { deadline } from "../host/deadline.ts"
import { PATIENT_CONNECTING } from "../host/http.ts"
import type { Attempt, Channel } from "./port.ts"

const SUBJECT_LENGTH = 200
const TLS_PORT = 465
const SUBMISSION_PORT = 587
const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/

interface Server {
  readonly host: string
  readonly port: number
  readonly secure: boolean
  readonly auth?: { readonly user: string; readonly pass: string }
  readonly requireTLS: boolean
  readonly ignoreTLS: boolean
}

function serverOf(target: ChannelTarget<"email">, { expand }: Attempt): Server {
  const address = expand(target.smtp)
  if (!/^smtps?:\/\/[^/?#]+\/?$/.test(address) || !URL.canParse(address)) {
    throw new StopgapError(
      "The smtp address is not of the form smtp://HOST:PORT or smtps://HOST:PORT.",
      'Give a password that holds / ? or # under "password".',
    )
  }
  const url = new URL(address)
  const host = url.hostname.replace(/^\[|\]$/g, "")
  const port = Number(url.port) || (url.protocol === "smtps:" ? TLS_PORT : SUBMISSION_PORT)
  const user = target.user ? expand(target.user) : decodeURIComponent(url.username)
  const pass = target.password ? expand(target.password) : decodeURIComponent(url.password)
  // A password never crosses a network in the clear. On loopback there is none, and rarely a valid certificate.
  const isLocal = LOOPBACK.test(host)
  return {
    host,
    port,
    secure: url.protocol === "smtps:" || port === TLS_PORT,
    auth: user ? { user, pass } : undefined,
    requireTLS: user !== "" && !isLocal,
    ignoreTLS: user === "" && isLocal,
  }
}

function mailOf(target: ChannelTarget<"email">, message: Message, { expand }: Attempt): SendMailOptions {
  const { channel, id, createdAt } = message
  const to = target.email.map(expand)
  return {
    to,
    from: target.from ? expand(target.from) : to[0],
    subject: shortened(headline(message), SUBJECT_LENGTH),
    text: message.body,
    date: new Date(createdAt),
    // The same on every attempt, so that a mailbox can tell a replay.
    messageId: `<${createHash("sha256").update(`${channel} ${createdAt} ${id}`).digest("hex").slice(0, 32)}@stopgap.invalid>`,
    headers: { "Auto-Submitted": "auto-generated" },
  }
}

/** Nodemailer cannot be stopped, so it is handed a connection that can. Resolves to the recipients that were refused. */
async function submit(server: Server, mail: SendMailOptions, signal: AbortSignal): Promise<string[]> {
  const connection = connect({ ...PATIENT_CONNECTING, host: server.host, port: server.port, signal })
  await once(connection, "connect")
  try {
    const { rejected } = await createTransport({ ...server, connection }).sendMail(mail)
    return rejected.map(String)
  } finally {
    connection.on("error", () => {}).destroySoon()
  }
}

/** Only a permanent refusal of the content or its size. That of a sender or recipient would meet every message. */
function isCondemned(error: unknown): boolean {
  const { responseCode = 0, command } = error as { responseCode?: number; command?: string }
  if (command === "MAIL FROM") return responseCode === 552
  return codeOf(error) === "EMESSAGE" && responseCode >= 500
}

function causeOf(error: unknown): string {
  const cause = messageOf(error)
  return cause.includes("wrong version number") ? "it does not speak TLS on that port. Try smtp://." : cause
}

const email: Channel<"email"> = async (target, message, attempt): Promise<Delivery> => {
  const server = serverOf(target, attempt)
  const mail = mailOf(target, message, attempt)
  const { signal, release } = deadline(attempt.timeout, attempt.signal)
  try {
    const refused = await submit(server, mail, signal)
    if (refused.length === 0) return DELIVERED
    // Left pending, it would reach the others again and again, and hold back all later mail to them.
    const problem = `${server.host}:${server.port} refused ${refused.join(", ")}. The other recipients have the mail.`
    return { state: "rejected", problem }
  } catch (error) {
    const cause = signal.aborted ? `no answer within ${spellDuration(attempt.timeout)}` : causeOf(error)
    const problem = `Mail through ${server.host}:${server.port} failed: ${cause}`
    return { state: isCondemned(error) ? "rejected" : "pending", problem }
  } finally {
    release()
  }
}

export default email
