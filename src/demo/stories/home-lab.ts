import { rmSync } from "node:fs"
import { DAY, MINUTE } from "../../core/time.ts"
import type { Stage } from "../stage.ts"
import type { Story } from "../story.ts"

const PRICES_LISTED = [124, 123, 125, 124, 126, 124, 122, 125, 124, 127, 123]
const SCANS_DROPPED = [0, 2, 5, 1, 0, 3, 0, 0, 0, 4, 2, 0, 0, 1, 6]
const SHOPS = ["market", "bakery", "grocer", "market", "butcher"]

function cuePrices(stage: Stage): void {
  const slots = stage.slots("load-prices")
  const priceList = (size: number, slot: number): string =>
    Array.from({ length: size }, (_, item) => {
      const price = (1 + ((item * 37) % 900) / 100).toFixed(2)
      return `item-${1000 + item},${price},${stage.dayOf(slot)}\n`
    }).join("")
  const dropOff = (size: number, slot: number): void =>
    stage.write("price-lists/all.csv", priceList(size, slot))

  for (const [index, slot] of slots.entries()) {
    const isLate = index === 11
    const size = index >= slots.length - 2 ? 492 : (PRICES_LISTED[index % PRICES_LISTED.length] ?? 0)
    stage.at(slot, () => {
      if (isLate) rmSync(stage.path("price-lists/all.csv"))
      else dropOff(size, slot)
      return stage.run("load-prices")
    })
    if (!isLate) continue
    stage.at(slot + 207 * MINUTE, () => {
      dropOff(size, slot)
      return stage.run("load-prices", "hand")
    })
  }
  stage.atTheEnd(async () =>
    stage.show("An untouched script logs four times its usual count.", await stage.findings("load-prices")),
  )
}

function cueGroceries(stage: Stage): void {
  const receipts = Array.from({ length: 90 }, (_, index) => {
    const total = (6 + ((index * 1277) % 5800) / 100).toFixed(2)
    return `${stage.day(74 + 3 * index)},${SHOPS[index % SHOPS.length]},${total}\n`
  })
  stage.write("receipts.csv", `bought_on,shop,total\n${receipts.reverse().join("")}`)
  stage.atTheEnd(async () =>
    stage.show("Nobody enters the groceries any more.", await stage.findings("groceries")),
  )
}

/** One job finds nothing for its last three days; the other is not started in them. */
function cueSilences(stage: Stage): void {
  const { start, end } = stage.timeline
  const scanSlots = stage.slots("file-scans")
  const lastBusy = scanSlots.length - 8
  for (const [index, slot] of scanSlots.entries()) {
    const isQuiet = slot < start + 2 * DAY || index > lastBusy
    const scans = isQuiet ? 0 : index === lastBusy ? 2 : (SCANS_DROPPED[index % SCANS_DROPPED.length] ?? 0)
    // The machine was off for these.
    if (index === 37 || index === 38) continue
    stage.at(slot, () => {
      for (let scan = 0; scan < scans; scan++) stage.write(`scans/${index}-${scan}.pdf`, "")
      return stage.run("file-scans")
    })
  }
  for (const slot of stage.slots("backup").filter((slot) => slot < end - 3 * DAY))
    stage.at(slot, () => stage.run("backup"))
  // For one night, a file is where the backup's folder should be.
  stage.at(stage.time(13, "22:00"), () => stage.sh("rm -r backups && touch backups"))
  stage.at(stage.time(12, "09:00"), () => stage.sh("rm backups"))

  stage.atTheEnd(async () => {
    stage.show("One job has been finding nothing…", await stage.standing("file-scans"))
    stage.show("…and another has died.", await stage.standing("backup"))
  })
}

export const homeLab: Story = {
  example: "home-lab",
  files: ["load-prices.sh", "file-scans.sh", "backup.sh"],
  cue(stage) {
    cuePrices(stage)
    cueGroceries(stage)
    cueSilences(stage)
  },
}
