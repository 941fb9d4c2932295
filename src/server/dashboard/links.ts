const segment = encodeURIComponent

export const jobPath = (name: string): string => `/jobs/${segment(name)}`
export const datasetPath = (name: string): string => `/datasets/${segment(name)}`
export const runPath = (id: string): string => `/runs/${segment(id)}`

/** Undefined for a kind of subject that has no page. */
export function subjectPath(kind: string, name: string): string | undefined {
  if (kind === "job") return jobPath(name)
  if (kind === "handover") return `/handovers#${segment(name)}`
  return kind === "dataset" ? datasetPath(name) : undefined
}

/** The same address with other parameters. An undefined value removes one. */
export function withParams(url: URL, changes: Readonly<Record<string, string | number | undefined>>): string {
  const params = new URLSearchParams(url.searchParams)
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined) params.delete(name)
    else params.set(name, String(value))
  }
  return params.size > 0 ? `${url.pathname}?${params}` : url.pathname
}

/** Undefined unless the parameter is a whole number above zero. */
export function numberParam(url: URL, name: string): number | undefined {
  const value = Number(url.searchParams.get(name))
  return Number.isSafeInteger(value) && value > 0 ? value : undefined
}
