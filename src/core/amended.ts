/**
 * `{ ...base, ...changes }` for the commit path. A literal that starts with a spread and then adds a key gets a new
 * hidden class each time in Node 20, which was half the cost of a commit.
 */
export function amended<Value extends object>(base: Value, changes: Partial<NoInfer<Value>>): Value {
  return Object.assign({}, base, changes)
}
