import * as z from "zod"
import { config } from "./schema/config.ts"

/** For editors. Shipped as stopgap.schema.json. */
export function configJsonSchema(): object {
  return { title: "stopgap.yaml", ...z.toJSONSchema(config, { io: "input", target: "draft-7" }) }
}
