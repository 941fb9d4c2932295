import { once } from "node:events"
import { buffer } from "node:stream/consumers"
import PostalMime, { type Email } from "postal-mime"
import { SMTPServer } from "smtp-server"
import { onTestFinished } from "vitest"

export const SMTP_LOGIN = { user: "stopgap", password: "p/a#ss w0rd-5ecret" }

function refusal(responseCode: number, text: string) {
  return Object.assign(new Error(text), { responseCode })
}

/** An SMTP server on loopback that wants a login and knows no `nobody@`. Set `refuse` to a stage and a reply, or to no reply at all. */
export async function smtpServer() {
  const at = (stage: string, proceed: (error?: Error) => void, accept = () => proceed()) => {
    if (handle.refuse?.stage !== stage) accept()
    else if (handle.refuse.code) proceed(refusal(handle.refuse.code, `Refused at ${stage}`))
  }
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth({ username, password }, _, done) {
      const isKnown = username === SMTP_LOGIN.user && password === SMTP_LOGIN.password
      at("login", done, () =>
        isKnown ? done(null, { user: username }) : done(refusal(535, "Unknown login")),
      )
    },
    onRcptTo: ({ address }, _, done) =>
      address.startsWith("nobody@") ? done(refusal(550, "No such user")) : at("recipient", done),
    async onData(stream, { envelope }, done) {
      const mail = await PostalMime.parse(await buffer(stream))
      handle.seen.push(mail)
      at("data", done, () => {
        handle.mails.push({ ...mail, recipients: envelope.rcptTo.map(({ address }) => address) })
        done()
      })
    },
  })
  server.on("error", () => {}) // A client that hangs up is part of some tests.
  await once(server.listen(0, "127.0.0.1"), "listening")
  const close = () => new Promise<void>((closed) => server.close(closed))
  const handle = {
    url: `smtp://127.0.0.1:${server.server.address().port}`,
    /** Every mail that was transmitted, and those of them that were accepted. */
    seen: [] as Email[],
    mails: [] as (Email & { recipients: string[] })[],
    refuse: undefined as { stage: "login" | "recipient" | "data"; code?: number } | undefined,
    close,
  }
  onTestFinished(close)
  return handle
}
