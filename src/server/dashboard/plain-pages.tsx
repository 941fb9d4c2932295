// Pages that are shown without the records: before a login, and when the store cannot be read.

import { Notice, Prose } from "./parts/basics.tsx"
import type { JSX } from "./parts/frame.ts"
import { Logo } from "./parts/icons.tsx"
import { Document } from "./parts/layout.tsx"

/** Nothing is loaded from elsewhere, and no script runs but the dashboard's own. */
export const PAGE_HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; "),
}

export function loginPage(problem?: string): string {
  return String(
    <Document title="Log in">
      <main class="welcome narrow">
        <Logo />
        <h1>Log in to Stopgap</h1>
        <p>
          Open the link that <code>stopgap url --login</code> prints, or paste the access token.
        </p>
        {problem && <Notice tone="bad">{problem}</Notice>}
        <form method="post" action="/login" class="action">
          <input
            type="password"
            name="token"
            aria-label="Access token"
            placeholder="Access token"
            autocomplete="current-password"
            required
          />
          <button type="submit" class="primary">
            Log in
          </button>
        </form>
      </main>
    </Document>,
  )
}

export function TroublePage({ explanation }: { explanation: string }): JSX.Element {
  return (
    <Document title="Trouble" isTroubled>
      <main class="welcome">
        <Logo />
        <h1>This page cannot be shown</h1>
        <Notice tone="bad">
          <Prose text={explanation} />
        </Notice>
        <p>
          <a class="button" href="/">
            Try the overview
          </a>
        </p>
      </main>
    </Document>
  )
}
