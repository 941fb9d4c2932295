const QUOTED = /"((?:\\.|[^"\\])*)"|'([^']*)'|`([^`]*)`/.source
const ASSIGNMENT = new RegExp(
  String.raw`^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=(?:[ \t]*(?:${QUOTED})[ \t]*(?:#[^\n]*)?$|([^\n]*))`,
  "gms",
)

function unescaped(text: string): string {
  return text.replace(/\\([n"\\$])/g, (_, character: string) => (character === "n" ? "\n" : character))
}

/**
 * The variables of a .env file. Node's own `parseEnv` cuts a password at its `#`, and in Node 20 loses the variable
 * that follows a line of spaces.
 */
export function parseEnvFile(text: string): Record<string, string> {
  const assignments = text
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .matchAll(ASSIGNMENT)
  return Object.fromEntries(
    Array.from(assignments, ([, name, double, single, backticks, bare = ""]) => [
      name,
      double === undefined ? (single ?? backticks ?? bare.replace(/[ \t]#.*/, "").trim()) : unescaped(double),
    ]),
  )
}
