import { createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto"
import { chmodSync, linkSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { codeOf, messageOf, StopgapError } from "../core/errors.ts"
import { shortHash } from "../core/hash.ts"
import { makeFolder, readIfPresent, removeQuietly, stagingPath } from "../host/files.ts"
import type { Project } from "../project.ts"

export interface Token {
  /** Undefined when it comes from STOPGAP_TOKEN. */
  readonly file?: string
  /** What the login link and its cookie carry. */
  readonly login: string
  accepts(offered: string | undefined): boolean
}

const SHORTEST_TOKEN = 16

function tokenFile({ store, address, stateFolder }: Project): string {
  if (store.kind === "postgres") return join(stateFolder, "tokens", shortHash(store.location))
  const isOwnFolder = address.origin === "beside-config" || address.origin === "user"
  return isOwnFolder ? join(dirname(store.location), "token") : `${store.location}.token`
}

/** A link appears whole or not at all, so servers that start together agree. */
function createOnce(file: string): void {
  const staged = stagingPath(file)
  makeFolder(dirname(file), 0o700)
  writeFileSync(staged, `${randomBytes(24).toString("hex")}\n`, { mode: 0o600, flush: true })
  try {
    linkSync(staged, file)
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error
  } finally {
    removeQuietly(staged)
  }
}

function readOrCreate(file: string): string {
  try {
    if (readIfPresent(file) === undefined) createOnce(file)
    chmodSync(file, 0o600)
    return readIfPresent(file)?.trim() ?? ""
  } catch (error) {
    throw new StopgapError(
      `Cannot keep the access token in ${file}: ${messageOf(error)}.`,
      "Set STOPGAP_TOKEN.",
    )
  }
}

const digest = (text: string): Buffer => createHash("sha256").update(text).digest()

/** STOPGAP_TOKEN, or else the one in the token file, which is made on first use. */
export function accessToken(project: Project): Token {
  const given = project.secrets.environment().STOPGAP_TOKEN?.trim()
  const file = tokenFile(project)
  const token = given || readOrCreate(file)
  if (token.length < SHORTEST_TOKEN) {
    throw new StopgapError(
      `The access token in ${given ? "STOPGAP_TOKEN" : file} has fewer than ${SHORTEST_TOKEN} characters.`,
      "Make it longer, or remove it to have one made.",
    )
  }
  // A secret from the environment is never printed, so its link carries a stand-in.
  const login = given ? createHmac("sha256", token).update("login").digest("hex") : token
  const accepted = [token, login].map(digest)
  return {
    file: given ? undefined : file,
    login,
    accepts: (offered) =>
      offered !== undefined && accepted.some((one) => timingSafeEqual(one, digest(offered))),
  }
}
