import type { Project } from "../project.ts"
import { hasMessages, moveMessages } from "../store/messages.ts"

/** Gives each channel the messages, and so the ids, that are still under a name it once had. */
export async function adoptRenamedMessages({ plan, store }: Project): Promise<void> {
  for (const { name, was } of Object.values(plan.channels)) {
    for (const old of was) {
      if (!(await hasMessages(store, old))) continue
      await store.transaction(async (tx) => {
        await tx.lock("channel-rename", [name])
        await moveMessages(tx, old, name)
      })
    }
  }
}
