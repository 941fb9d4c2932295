import { handleActions } from "./actions.ts"
import { keepCounting } from "./clock.ts"
import { keepLive } from "./live.ts"
import { handlePointer } from "./pointer.ts"

const page = document.getElementById("page")
if (page) {
  handlePointer()
  const clock = keepCounting(page)
  if (page.dataset.revision !== undefined) handleActions(keepLive(page, clock))
}
