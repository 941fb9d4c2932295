/** Sent with a request that only brings a page up to date. */
export const REFRESH_HEADER = "Stopgap-Refresh"
