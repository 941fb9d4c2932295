import { expect, test } from "vitest"
import { renderMarkdown } from "./markdown.ts"

const render = (text: string) => renderMarkdown(text, (target) => `/note/${target}`)

test("links between notes lead to their rows, and others stay as they are", async () => {
  expect(
    await render("[a](../Power%20cut.md#first) [[Disks#Smart|the disks]] [c](https://example.org/c.md)"),
  ).toBe(
    '<p><a href="/note/../Power cut.md">a</a> <a href="/note/Disks">the disks</a> <a href="https://example.org/c.md">c</a></p>\n',
  )
})

test("nothing in a note runs or is fetched", async () => {
  const html = await render("<img src=x> [a](javascript:alert(1)) ![b](https://example.org/b.png) [[<i>]]")
  expect(html).not.toMatch(/<img|<i>|href="javascript/)
  expect(html).toContain("&lt;img src=x&gt;")
})
