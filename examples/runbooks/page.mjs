// The page on the NAS: it lists, searches and opens what the export holds. It knows nothing of the vault.
import { execFile } from "node:child_process"
import { once } from "node:events"
import { statSync } from "node:fs"
import { createServer } from "node:http"
import { promisify } from "node:util"

const STYLE = `:root { color-scheme: light dark; font: 1rem/1.5 system-ui } body { max-width: 44rem; margin: 2rem auto; padding: 0 1rem }
  pre { white-space: pre-wrap } input, button { font: inherit } small { opacity: .7 }`

const text = (value) => String(value ?? "").replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`)

/** Reads the export again whenever it has been replaced. Any program that reads Parquet would do. */
function exportAt(file, env) {
  let read = { pages: [] }
  return async () => {
    const version = statSync(file, { throwIfNoEntry: false })?.ctimeMs
    if (version && version !== read.version) {
      const { stdout } = await promisify(execFile)("stopgap", ["rows", file, "--format", "json"], {
        env,
        maxBuffer: 2 ** 28,
      })
      read = { version, pages: JSON.parse(stdout) }
    }
    return read.pages
  }
}

function document(title, body) {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
    <title>${text(title)}</title><style>${STYLE}</style><main><h1>${text(title)}</h1>${body}</main></html>`
}

function list(pages, search) {
  const found = pages.filter(({ title, body }) =>
    `${title} ${body}`.toLowerCase().includes(search.toLowerCase()),
  )
  const items = found
    .toSorted((a, b) => a.title.localeCompare(b.title))
    .map(
      ({ path, title, type }) =>
        `<li><a href="/open?path=${text(encodeURIComponent(path))}">${text(title)}</a> <small>${text(type)}</small>`,
    )
  return document(
    "Runbooks",
    `<form><input type="search" name="q" aria-label="Search" value="${text(search)}"> <button>Search</button></form>
      <p>${found.length} of ${pages.length} pages</p><ul>${items.join("")}</ul>`,
  )
}

function replyTo({ pathname, searchParams }, pages) {
  if (pathname === "/api/pages") return [200, "application/json", JSON.stringify(pages)]
  if (pathname === "/") return [200, "text/html", list(pages, searchParams.get("q") ?? "")]
  const page = pathname === "/open" && pages.find(({ path }) => path === searchParams.get("path"))
  const back = '<p><a href="/">All pages</a></p>'
  if (!page) return [404, "text/html", document("No such page", back)]
  return [200, "text/html", document(page.title, `<pre>${text(page.body)}</pre>${back}`)]
}

export async function startPage(port, file, env = process.env) {
  const pages = exportAt(file, env)
  const server = createServer(async (request, response) => {
    const [status, type, body] = await pages()
      .then((all) => replyTo(new URL(request.url, "http://nas"), all))
      .catch((error) => [500, "text/plain", error.message])
    response.writeHead(status, { "content-type": `${type}; charset=utf-8` }).end(body)
  })
  await once(server.listen(port, "127.0.0.1"), "listening")
  return { server, url: `http://127.0.0.1:${server.address().port}` }
}
