/** What poll.sh does, as a function for the library. Resolves to the run's record. */
export function pollInbox(stopgap, forum) {
  return stopgap.run("inbox", async (run) => {
    // Throws, and so ends this function, if the cursor was stored under other rules.
    const cursor = await run.cursor({ version: await forum.rules(run.signal) })

    let count = 0
    for await (const post of forum.postsAfter(cursor.value, run.signal)) {
      await stopgap.send("replies", { id: `reply-${post.id}`, body: `Thanks for post ${post.id}.` })
      cursor.advance(post.cursor)
      run.print(`Post ${post.id}: ${post.text}`)
      count++
    }

    run.answered()
    run.count("posts", count)
    if (count === 0) run.print("Nothing new.")
  })
}
