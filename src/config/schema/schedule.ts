import { list, text } from "./values.ts"

export const schedules = list(text)
