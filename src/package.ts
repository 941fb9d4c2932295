import { dirname, join } from "node:path"
import manifest from "../package.json" with { type: "json" }

export const VERSION: string = manifest.version

/** This file is one level below the root both as source and when bundled into dist/. */
export const PACKAGE_ROOT: string = dirname(import.meta.dirname)

/** The argv that starts this same Stopgap, whatever PATH holds. */
export const SELF: readonly [string, string] = [process.execPath, join(PACKAGE_ROOT, "dist", "stopgap.cjs")]

/** Differs with each build, so that nothing cached by one is trusted by another. */
export const BUILD: string = process.env.STOPGAP_BUILD ?? VERSION
