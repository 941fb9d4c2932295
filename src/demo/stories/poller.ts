import type { Server } from "node:http"
import { type Clock, HOUR, MINUTE } from "../../core/time.ts"
import { counted } from "../../core/words.ts"
import type { RunResult } from "../../library/run.ts"
import type { Stopgap } from "../../library/stopgap.ts"
import type { Stage } from "../stage.ts"
import type { Story } from "../story.ts"

interface Forum {
  post(...texts: string[]): Promise<unknown>
  setRules(version: string): Promise<unknown>
  loseNextAnswer(): Promise<unknown>
  replies(): Promise<{ id: string; received: number }[]>
}

interface Modules {
  startService(port: number, clock: Clock): Promise<{ url: string; server: Server }>
  forumAt(url: string): Forum
  pollInbox(stopgap: Stopgap, forum: Forum): Promise<RunResult>
}

const QUESTIONS = [
  "Are you open on Sunday?",
  "Can I order a cake for Friday?",
  "Is the rye bread vegan?",
  "Do you deliver to the old town?",
  "I left my umbrella by the till.",
]
const HOURS_BETWEEN_POSTS = [9, 26, 14, 31, 5, 19, 23]

async function startForum(stage: Stage): Promise<Forum> {
  const { url, server } = await stage.load<Modules>("service.mjs").startService(0, stage.timeline.clock)
  stage.afterwards(() => server.close().closeAllConnections())
  stage.setVariable("FORUM_URL", url)
  return stage.load<Modules>("client.mjs").forumAt(url)
}

function cuePosts(stage: Stage, forum: Forum): void {
  const { start, end } = stage.timeline
  for (let count = 0, at = start + HOUR; at < end - 24 * HOUR; count++) {
    const first = count % QUESTIONS.length
    stage.at(at, () => forum.post(...QUESTIONS.slice(first, first + 1 + (count % 3))))
    at += (HOURS_BETWEEN_POSTS[count % HOURS_BETWEEN_POSTS.length] ?? 0) * HOUR
  }
}

function cueLostAnswer(stage: Stage, forum: Forum, poll: () => Promise<RunResult>): void {
  const at = stage.time(18, "11:20")
  stage.at(at, async () => {
    await forum.post("Did my order go through?")
    await forum.loseNextAnswer()
    await poll()
  })
  stage.at(at + MINUTE, async () => {
    await stage.stopgap.flush()
    const replayed = (await forum.replies()).filter(({ received }) => received > 1)
    stage.show(
      "The forum stores a reply, and hangs up.",
      replayed.map(({ id, received }) => ({
        code: "delivered",
        sentence: `${id} was sent ${counted(received, "time")} under one id, and is stored once.`,
      })),
    )
  })
}

export const poller: Story = {
  example: "poller",
  files: ["service.mjs", "client.mjs", "forum.mjs", "poll.sh", "inbox.mjs", "poll.mjs"],
  // A month of polls every three minutes, each flushing a stamp to disk, would take minutes to replay.
  jobs: { inbox: { expected: "0 */6 * * *", stamp: undefined } },
  async cue(stage) {
    const forum = await startForum(stage)
    const { pollInbox } = stage.load<Modules>("inbox.mjs")
    const poll = (): Promise<RunResult> => pollInbox(stage.stopgap, forum)
    const { end } = stage.timeline
    const [changed, died, mended] = [stage.time(10, "09:30"), stage.time(10, "21:00"), stage.time(9, "08:40")]

    for (const slot of stage.slots("inbox")) if (slot < died || slot > mended) stage.at(slot, poll)
    cuePosts(stage, forum)
    cueLostAnswer(stage, forum, poll)

    stage.at(changed, () => forum.setRules("v2"))
    stage.at(mended, async () => {
      stage.show("The forum's rules change, and then the poller dies.", await stage.findings("inbox"))
      await stage.stopgap.cursor("inbox", { action: "keep" })
      await poll()
    })
    stage.at(end - 8 * HOUR, async () => {
      stage.show("The poller ticks, and nobody is woken.", await stage.standing("inbox"))
      await forum.setRules("v3")
    })
  },
}
