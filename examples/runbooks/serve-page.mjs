import { startPage } from "./page.mjs"

process.chdir(import.meta.dirname)
process.loadEnvFile("page.env")
const { url } = await startPage(Number(new URL(process.env.PAGE_URL).port), "nas/pages.parquet")
console.log(`The page is at ${url}`)
