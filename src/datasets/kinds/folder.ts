import { fingerprintOf, listFolder } from "../files/listing.ts"
import { filesAsRows } from "../files/plain.ts"
import type { Kind } from "../port.ts"

const ANY_NAME = /^/

export default {
  open: async (plan, context) => filesAsRows(await listFolder(plan, context, ANY_NAME)),
  fingerprint: async (plan, context) => fingerprintOf(await listFolder(plan, context, ANY_NAME)),
} satisfies Kind
