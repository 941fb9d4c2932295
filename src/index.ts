export { StopgapError } from "./core/errors.ts"
