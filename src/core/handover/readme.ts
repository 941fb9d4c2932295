import { spellDay } from "../calendar.ts"
import { counted, figure } from "../words.ts"
import { FACT_WORDS } from "./concerns.ts"
import { ARCHIVE_FILES, CHECKSUMS_FILE, type Manifest } from "./manifest.ts"

/** On one line, and with nothing that Markdown would take for a cell's end, a link, emphasis or HTML. */
function plain(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/[\\`*[\]<>|&~$]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, "\\$&")
}

function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const widths = head.map((title, column) =>
    Math.max(3, title.length, ...rows.map((row) => row[column]?.length ?? 0)),
  )
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`
  return [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n")
}

/** The page for someone who finds the folder years later, and has no Stopgap. */
export function readmeOf(manifest: Manifest): string {
  const { name, retiredOn, retiredBy, from, to, ids, closed, losses, files } = manifest
  const successor = plain(to.dataset)
  const blocks = [
    `# ${plain(name)}`,
    `Retired on ${spellDay(retiredOn)}, by ${plain(retiredBy)}. On that day ${successor} answered for ${counted(ids, "id")} of ${plain(from.dataset)}: ${figure(closed)} closed and ${figure(ids - closed)} open.`,
    ...losses.map(
      ({ fact, on, by }) =>
        `${successor} does not hold the ${FACT_WORDS[fact].noun} of an id; only this folder does. ${plain(by)} accepted that on ${spellDay(on)}.`,
    ),
    "## The old files",
    table(
      ["File", "What it was", "What replaced it"],
      files.map(({ path, was, now }) => [path, was, now].map(plain)),
    ),
    "## This folder",
    table(
      ["File", "Holds"],
      [
        [ARCHIVE_FILES.idTable, "Each old id with its new id, state, closing date and closer"],
        [
          ARCHIVE_FILES.idMap,
          "The same as JSON Lines. Unlike a spreadsheet, it keeps 1.10 and 007 as written",
        ],
        [ARCHIVE_FILES.registry, "The last copy of the registry, with all its columns"],
        [ARCHIVE_FILES.manifest, "This page as data, with the checksums of the old files"],
        [CHECKSUMS_FILE, `Checksums of this folder. Test them with \`shasum -c ${CHECKSUMS_FILE}\``],
      ],
    ),
    `To find an id, search ${ARCHIVE_FILES.idTable}, or run \`stopgap lookup ID\` in this folder.`,
  ]
  return `${blocks.join("\n\n")}\n`
}
