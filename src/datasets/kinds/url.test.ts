import { once } from "node:events"
import { createServer } from "node:http"
import { tmpdir } from "node:os"
import { gzipSync } from "node:zlib"
import { expect, onTestFinished, test } from "vitest"
import { readSource } from "../../../test/support/read-source.ts"

const JSON_TYPE = { "content-type": "application/json" }
const SECRET = "s3cret-token"

/** Answers each path with [status, headers, body], and keeps the requests' headers. */
async function serve(replies) {
  const requests = []
  const server = createServer((request, response) => {
    requests.push(request.headers)
    const [status, headers, body] = replies[request.url] ?? [404, {}, request.url]
    response.writeHead(status, headers).end(body)
  }).listen(0, "127.0.0.1")
  await once(server, "listening")
  onTestFinished(() => server.close().closeAllConnections())
  return { host: `127.0.0.1:${server.address().port}`, requests }
}

const read = (location, options = {}) =>
  readSource(tmpdir(), { kind: "url", location, ...options }, { TOKEN: SECRET })
const ids = ({ records }) => records.map(({ id }) => id)

test.each([
  [JSON_TYPE, '{"data":[{"id":1.10}]}'],
  [{ "content-type": "text/plain" }, '[{"id":1.10}]'],
  [{ "content-type": "text/csv", "content-encoding": "gzip" }, gzipSync("id;item\n1.10;a\n")],
  [{}, "id\n1.10\n"],
])("a reply with %j is read", async (headers, body) => {
  const { host } = await serve({ "/": [200, headers, body] })
  expect(ids(await read(`http://${host}/`))).toEqual(["1.10"])
})

test("pages are followed by Link or by the document's own link, with the credentials", async () => {
  const { host, requests } = await serve({
    "/r": [
      200,
      { link: '</r?a,b>; title="rel=next, <x>"; rel=prev, <?page=2>; rel="next last"' },
      '[{"id":1}]',
    ],
    "/r?page=2": [200, {}, '{"results":[{"id":2}],"next":"/r?page=3"}'],
    "/r?page=3": [200, {}, '{"results":[{"id":3}],"next":null}'],
  })
  expect(ids(await read(`http://me:pw@${host}/r`, { headers: { "X-Key": "${TOKEN}" } }))).toEqual([
    "1",
    "2",
    "3",
  ])
  expect(requests.at(-1)).toMatchObject({ "x-key": SECRET, authorization: `Basic ${btoa("me:pw")}` })
})

test("no credential goes to another origin, by link or by redirect", async () => {
  const other = await serve({ "/": [200, {}, '[{"id":2}]'] })
  const { host } = await serve({
    "/link": [200, { link: `<http://${other.host}/>; rel=next` }, '[{"id":1}]'],
    "/moved": [302, { location: `http://${other.host}/` }],
  })
  for (const path of ["link", "moved"])
    await read(`http://me:pw@${host}/${path}`, { headers: { "X-Key": "${TOKEN}" } })
  expect(other.requests.map((headers) => headers["x-key"] ?? headers.authorization)).toEqual([
    undefined,
    undefined,
  ])
})

test.each([
  [[401, {}, SECRET], "answered HTTP 401."],
  [[200, { link: "</gone>; rel=next" }, "[]"], "answered HTTP 404 for page 2."],
  [[200, { link: `</?key=${SECRET}>; rel=next` }, "[]"], "lead in a circle"],
  [[200, { "content-type": "text/html" }, "<!doctype html><p>Sign in"], "HTML"],
  [[200, JSON_TYPE, `[${SECRET}]`], "not valid JSON"],
  [[200, JSON_TYPE, ""], "has nothing in it"],
])("the reply %j is refused without the secret", async (reply, cause) => {
  const { host } = await serve({ [`/?key=${SECRET}`]: reply })
  const error = await read(`http://${host}/?key=\${TOKEN}`).catch((thrown) => thrown)
  expect(error.message).toContain(cause)
  expect(error.message + error.next).not.toContain(SECRET)
})

test.each([
  ['"has_more": true', "has_more"],
  ['"response_metadata": {"next_cursor": "abc"}', "next_cursor"],
  ['"nextPageToken": "abc"', "nextPageToken"],
  ['"total": 30, "limit": 1', "total"],
  ['"meta": {"total_count": 2}', "total_count"],
])("a reply with %s and no link is not taken for all the rows", async (paging, field) => {
  const { host } = await serve({ "/": [200, JSON_TYPE, `{"data": [{"id": 1}], ${paging}}`] })
  await expect(read(`http://${host}/`)).rejects.toThrow(`shows by its ${field} that there are more rows`)
  expect(ids(await read(`http://${host}/`, { pages: "first" }))).toEqual(["1"])
})

test.each([
  '"has_more": false, "next_cursor": "abc"',
  '"next_cursor": null',
  '"total": 250',
  '"total_count": 2',
])("a last page with %s ends the rows", async (paging) => {
  const { host } = await serve({
    "/": [200, JSON_TYPE, '{"data": [{"id": 1}], "total_count": 2, "next": "/2"}'],
    "/2": [200, JSON_TYPE, `{"data": [{"id": 2}], ${paging}}`],
  })
  expect(ids(await read(`http://${host}/`))).toEqual(["1", "2"])
})
