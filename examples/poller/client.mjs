/** The calls that the forum at `url` answers. */
export function forumAt(url) {
  const call = async (method, path, body, signal) => {
    const response = await fetch(url + path, { method, body, signal })
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}`)
    return response.json()
  }
  return {
    rules: (signal) => call("GET", "/rules", undefined, signal),
    setRules: (version) => call("PUT", "/rules", version),
    post: (...texts) => call("POST", "/posts", texts.join("\n")),
    replies: () => call("GET", "/replies"),
    loseNextAnswer: () => call("POST", "/lose-next-answer"),
    /** Every post after a cursor, oldest first, each with the cursor that follows it. */
    async *postsAfter(cursor = "", signal = undefined) {
      for (let after = cursor; ; ) {
        const page = await call("GET", `/posts?${new URLSearchParams({ after })}`, undefined, signal)
        if (page.length === 0) return
        for (const post of page) {
          after = `${post.at}/${post.id}`
          yield { ...post, cursor: after }
        }
      }
    },
  }
}
