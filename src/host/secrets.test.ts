import { expect, test } from "vitest"
import { sandbox } from "../../test/support/sandbox.ts"
import { secretsOf } from "./secrets.ts"

test.each([
  ["DB_PW", "hunter", "[redacted]"],
  ["SIGNING", "correct-horse-battery", "[redacted]"],
  ["SIGNING", "cGxhbnRlZA+/ZQ==", "[redacted]"],
  ["SHOP", "The Corner Bakery", "The Corner Bakery"],
  ["SITE", "https://example.com", "https://example.com"],
  ["LEVEL", "debug", "debug"],
])("%s=%s in env_file is stored as %s", (name, value, stored) => {
  const { dir } = sandbox({ ".env": `${name}="${value}"` })
  const secrets = secretsOf({ dir, envFile: ".env", secrets: { names: [], literals: [] } }, {})
  expect(secrets.redactor()(value)).toBe(stored)
})
