// One worker answers every question, so they take turns, and a quick one interrupts a slow one.

const GRACE = 120; // milliseconds that any question may run for
const MOST_INTERRUPTIONS = 4;
const SLOW = /^(book|balancing|odds\/(moves|strategy)|outline\/variables|editing\/review|play\/worths)/;

/** The lowest goes first. Those of rank 0 are never interrupted. */
function rankOf(route, body) {
  if (body.next || SLOW.test(route)) return 2;
  return route === "odds/chart" ? 1 : 0;
}

/** `work(route, body, stop)` answers one question. What is returned takes any number of them. */
export function queued(work) {
  const waiting = [];
  let running = null;

  function interruptIfDue() {
    if (!running || running.interruptions >= MOST_INTERRUPTIONS) return;
    if (performance.now() < running.since + GRACE) return;
    if (waiting.some(({ rank, signal }) => rank < running.rank && !signal?.aborted)) running.stop.abort();
  }

  async function run() {
    while (waiting.length) {
      const { signal } = (running = waiting.sort((one, other) => one.rank - other.rank).shift());
      if (signal?.aborted) continue;
      Object.assign(running, { since: performance.now(), stop: new AbortController() });
      const watch = setInterval(interruptIfDue, GRACE / 2);
      const reply = await work(running.route, running.body, running.stop.signal).catch(running.reject);
      clearInterval(watch);
      // Work that was stopped in time has only that to tell.
      if (running.stop.signal.aborted && (!reply || reply.problems)) {
        waiting.unshift(Object.assign(running, { interruptions: running.interruptions + 1 }));
      } else {
        running.resolve(reply);
      }
    }
    running = null;
  }

  return (route, body, signal) =>
    new Promise((resolve, reject) => {
      const question = { route, body, signal, resolve, reject, rank: rankOf(route, body), interruptions: 0 };
      signal?.addEventListener("abort", () => resolve(question.stop?.abort()));
      if (signal?.aborted) return resolve();
      waiting.push(question);
      if (!running) run();
    });
}
