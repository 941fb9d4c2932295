#!/usr/bin/env node
// The home-made system: it hands out task numbers, and remembers who closed each task and when.
import { readFileSync, writeFileSync } from "node:fs"
import { userInfo } from "node:os"

const USAGE = "usage: tasks.mjs new TITLE [PARENT] | close ID [PERSON] | publish"
const COLUMNS = ["id", "title", "status", "closed", "who"]

const tasks = readFileSync("tasks.jsonl", "utf8")
  .split("\n")
  .filter(Boolean)
  .map((line) => JSON.parse(line))

function fail(message) {
  console.error(message)
  process.exit(1)
}

function find(id) {
  return tasks.find((task) => task.id === id) ?? fail(`There is no task ${id}.`)
}

function save() {
  writeFileSync("tasks.jsonl", tasks.map((task) => `${JSON.stringify(task)}\n`).join(""))
}

/** 1, 2, 3 at the top, and 1.1, 1.2 under task 1. A number is never used twice, because no task is ever removed. */
function add(title = fail(USAGE), parent = undefined) {
  const prefix = parent ? `${find(parent).id}.` : ""
  const siblings = tasks.filter(({ id }) => id.startsWith(prefix) && !id.includes(".", prefix.length))
  const id = `${prefix}${siblings.length + 1}`
  tasks.push({ id, title, status: "open", closed: null, who: null })
  save()
  console.log(id)
}

function close(id = fail(USAGE), who = userInfo().username) {
  const task = find(id)
  if (task.status === "closed") fail(`${task.who} closed ${id} on ${task.closed}.`)
  // Sweden writes its dates as YYYY-MM-DD.
  Object.assign(task, { status: "closed", closed: new Date().toLocaleDateString("sv"), who })
  save()
}

/** The apostrophe keeps a spreadsheet from running a title as a formula. */
const csvCell = (text) => (text ? `"${text.replace(/^[=+@-]/, "'$&").replaceAll('"', '""')}"` : "")
const htmlCell = (text) => `<td>${(text ?? "").replace(/[&<]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</td>`

function publish() {
  const rows = [COLUMNS, ...tasks.map((task) => COLUMNS.map((column) => task[column]))]
  writeFileSync("task-list.csv", rows.map((row) => `${row.map(csvCell).join(",")}\n`).join(""))
  const table = rows.map((row) => `<tr>${row.map(htmlCell).join("")}</tr>\n`).join("")
  writeFileSync(
    "task-board.html",
    `<!doctype html>\n<meta charset="utf-8">\n<title>Tasks</title>\n<table>\n${table}</table>\n`,
  )
  console.log(`published ${tasks.length} tasks`)
}

const [command, ...args] = process.argv.slice(2)
if (command === "new") add(...args)
else if (command === "close") close(...args)
else if (command === "publish") publish()
else fail(USAGE)
