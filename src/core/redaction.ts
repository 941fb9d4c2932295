export type Redact = (text: string) => string

export const VARIABLE: RegExp = /\$\{([A-Za-z_]\w*)\}/g
/** Names of variables, config keys and URL parameters whose values are credentials. */
export const SECRET_NAME: RegExp =
  /secret|token|passw(or)?d|passphrase|credential|authorization|cookie|(^|[_-])(pass|pwd?|key|sig|auth|dsn)$(?<!^PWD|^key)|api_?key/i

const REDACTED = "[redacted]"
const URL_PASSWORD = /(:\/\/[^\s:@/]{0,200}:)([^\s/]{1,500})@/g
const URL_PARAMETER = /[?&]([\w-]+)=([^&#\s]+)/g

/** The password and the secret parameters of a URL, which a program may print without the rest. */
export function credentialsIn(url: string): string[] {
  const passwords = [...url.matchAll(URL_PASSWORD)].map(([, , password = ""]) => password)
  const parameters = [...url.matchAll(URL_PARAMETER)]
    .filter(([, name = ""]) => name === "key" || SECRET_NAME.test(name))
    .map(([, , value = ""]) => value)
  return [...passwords, ...parameters].filter((text) => !text.includes("${"))
}

/** Hides each secret, also as a URL or JSON would spell it, and any password inside a URL. */
export function redactor(secrets: readonly string[]): Redact {
  const spellings = secrets.flatMap((secret) => [
    secret,
    encodeURIComponent(secret),
    JSON.stringify(secret).slice(1, -1),
  ])
  const longestFirst = [...new Set(spellings)].filter(Boolean).sort((a, b) => b.length - a.length)
  return (text) =>
    longestFirst
      .reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text)
      .replace(URL_PASSWORD, (whole, lead: string, password: string) =>
        password.startsWith("${") ? whole : `${lead}${REDACTED}@`,
      )
}
