/** A short, stable name for some text (two lanes of FNV-1a). Not for secrets: node:crypto is too slow to load per run. */
export function shortHash(text: string): string {
  let low = 0x811c9dc5
  let high = 0x9e3779b9
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 0x01000193)
    high = Math.imul(high ^ (low >>> 11), 0x85ebca6b)
  }
  return [high, low].map((lane) => (lane >>> 0).toString(16).padStart(8, "0")).join("")
}
