// Preloaded into the CLI under test. It kills the process just before its Nth step that changes the world:
// a write to a file or a store, or the start of a child. Children are spared: the variable is not passed on.
const childProcess = require("node:child_process")
const fs = require("node:fs")
const net = require("node:net")

let stepsLeft = Number(process.env.TEST_KILL_AT)
delete process.env.TEST_KILL_AT

function countCalls(owner, method, isStep = () => true) {
  const original = owner[method]
  owner[method] = function (...args) {
    if (isStep.apply(this, args) && --stepsLeft === 0) process.kill(process.pid, "SIGKILL")
    return original.apply(this, args)
  }
}

for (const method of ["writeFileSync", "renameSync", "linkSync", "unlinkSync", "rmSync", "fsyncSync"]) {
  countCalls(fs, method, (path) => !String(path).includes(".cache"))
}
countCalls(childProcess, "spawn")
countCalls(net.Socket.prototype, "write", (chunk) => /BEGIN|COMMIT/.test(chunk))

const { dlopen } = process
process.dlopen = (module, ...args) => {
  dlopen(module, ...args)
  const { DatabaseSync } = module.exports
  if (!DatabaseSync) return
  module.exports = { ...module.exports }
  // biome-ignore lint/complexity/useArrowFunction: it is called with `new`
  module.exports.DatabaseSync = function (...options) {
    const database = new DatabaseSync(...options)
    const prepare = database.prepare.bind(database)
    const counted = (sql) => {
      const statement = prepare(sql)
      Object.defineProperty(statement, "run", { value: statement.run, writable: true })
      countCalls(statement, "run", () => /^\s*(BEGIN|COMMIT|CREATE|PRAGMA user_version =)/.test(sql))
      return statement
    }
    return Object.defineProperty(database, "prepare", { value: counted })
  }
  module.exports.DatabaseSync.prototype = DatabaseSync.prototype
}
