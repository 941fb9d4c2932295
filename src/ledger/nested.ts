import { NO_CONFIG } from "../config/find.ts"
import type { Environment } from "../host/paths.ts"
import type { Setting } from "../project.ts"

/** What a `stopgap` started from here needs to find the same config and store. Add it to the child's environment. */
export function nestedEnvironment({ plan, address, secrets }: Setting): Environment {
  if (plan.file && address.origin !== "given") return { STOPGAP_CONFIG: plan.file }
  const store = address.origin === "config" ? secrets.expand(address.written) : address.written
  return { STOPGAP_CONFIG: plan.file ?? NO_CONFIG, STOPGAP_STORE: store }
}
