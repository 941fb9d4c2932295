// What lands in the vault: node add-notes.mjs help | incident
import { addHelpPages, addIncident } from "./notes.mjs"

process.chdir(import.meta.dirname)
const add = new Map([
  ["help", addHelpPages],
  ["incident", addIncident],
]).get(process.argv[2])
if (add) add("vault")
else {
  console.error("Give one of: help, incident.")
  process.exitCode = 1
}
