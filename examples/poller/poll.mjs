import { join } from "node:path"
import { open } from "stopgap"
import { forumAt } from "./client.mjs"
import { pollInbox } from "./inbox.mjs"

process.loadEnvFile(join(import.meta.dirname, "forum.env"))

const stopgap = await open({ cwd: import.meta.dirname })
const result = await pollInbox(stopgap, forumAt(process.env.FORUM_URL))
await stopgap.close()

if (result.outcome !== "ok" && result.outcome !== "skipped") {
  console.error(`inbox is ${result.outcome}: ${result.reason}`)
  process.exitCode = 1
}
