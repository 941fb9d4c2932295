import type { Instant } from "./time.ts"

/** 16 letters and digits that sort by time. Unique, but guessable: never a secret. */
export function newId(now: Instant): string {
  const chance = Math.floor(Math.random() * 36 ** 8)
  return Math.floor(now).toString(36).padStart(8, "0") + chance.toString(36).padStart(8, "0")
}
