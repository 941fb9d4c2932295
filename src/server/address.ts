import { StopgapError } from "../core/errors.ts"

export const DEFAULT_PORT = 4780
export const LOOPBACK = "127.0.0.1"

/** Where a client on this machine reaches a server that listens there. */
export function localUrl(host: string, port: number): string {
  const name = host === "0.0.0.0" || host === "::" ? LOOPBACK : host
  return `http://${name.includes(":") ? `[${name}]` : name}:${port}`
}

export function parsePublicUrl(written: string): URL {
  const url = URL.canParse(written) ? new URL(written) : undefined
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url
  throw new StopgapError(
    "--url is not the address of a site.",
    "Give a scheme and a host, with no path, such as https://stopgap.example.com",
  )
}

export function loginLink(base: string, token: string): string {
  return `${base}/login?token=${encodeURIComponent(token)}`
}
