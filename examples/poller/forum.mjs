// The forum from a shell: node forum.mjs COMMAND [WORD…]
import { join } from "node:path"
import { forumAt } from "./client.mjs"
import { startService } from "./service.mjs"

process.loadEnvFile(join(import.meta.dirname, "forum.env"))
const forum = forumAt(process.env.FORUM_URL)

const commands = {
  async serve() {
    const { url } = await startService(Number(new URL(process.env.FORUM_URL).port))
    console.log(`The forum is at ${url}`)
  },
  async posts(after) {
    for await (const { cursor, id, text } of forum.postsAfter(after)) console.log(cursor, id, text)
  },
  rules: async () => console.log(await forum.rules()),
  replies: async () => console.table(await forum.replies()),
  post: forum.post,
  "set-rules": forum.setRules,
  "lose-next-answer": forum.loseNextAnswer,
}

const [name, ...words] = process.argv.slice(2)
try {
  if (!Object.hasOwn(commands, name)) throw new Error(`Give one of: ${Object.keys(commands).join(", ")}.`)
  await commands[name](...words)
} catch (error) {
  console.error(`forum: ${error.cause?.message ?? error.message}`)
  process.exitCode = 1
}
