// Preloaded into the CLI under test, so that it believes it is another day. The clock still runs.
const shift = Number(process.env.TEST_CLOCK_SHIFT)
const realNow = Date.now
Date.now = () => realNow() + shift
