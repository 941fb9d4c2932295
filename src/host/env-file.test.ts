import { expect, test } from "vitest"
import { parseEnvFile } from "./env-file.ts"

test.each([
  ["a # inside a value", "A=p#ss", "p#ss"],
  ["a # at its start", "A=#pass", "#pass"],
  ["a comment after it", "A=one two # why", "one two"],
  ["only a comment", "A= # unset", ""],
  ["no value", "A=", ""],
  ["a line of spaces after it", "A=1\n \t", "1"],
  ["an indented comment after it", "A=1\n  # C=3", "1"],
  ["a stray line before it", "set -a\nA=1", "1"],
  ["a byte order mark, export and CRLF", "\uFEFFexport A = 1 \r", "1"],
  ["an earlier value", "A=0\nA=x==", "x=="],
  ["single quotes", String.raw`A='$x \n # "' # why`, String.raw`$x \n # "`],
  ["double quotes", String.raw`A="a\"b\nc\\n \$ \d"`, 'a"b\nc\\n $ \\d'],
  ["several lines", 'A="one\r\nC=3"', "one\nC=3"],
  ["a quote that never closes", 'A="abc', '"abc'],
  ["JSON", 'A={"a":"b"}', '{"a":"b"}'],
])("a variable with %s is read, and so is the next", (_, text, value) => {
  expect(parseEnvFile(`${text}\nB="2"\n`)).toEqual({ A: value, B: "2" })
})
