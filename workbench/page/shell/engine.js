// Carries a question to Python, and its answer back.

import { signal } from "@preact/signals";

const token = new URLSearchParams({ token: new URLSearchParams(location.search).get("token") });

export const isOffline = signal(false);

let carry = overHttp;

/** A static site has no server, and carries questions to a worker instead. */
export const carryWith = (carrier) => (carry = carrier);

/** A reply has `problems` if it failed. It is null if `signal` aborted, which stops the work. */
export async function ask(route, body = {}, signal) {
  const reply = await carry(route, body, signal);
  return signal?.aborted ? null : reply;
}

async function overHttp(route, body, signal) {
  try {
    const response = await fetch(`api/${route}?${token}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal,
    });
    const reply = await response.json().catch(() => ({
      problems: [{ message: `The workbench turned this down: ${response.statusText}.` }],
    }));
    // A workbench that was started again has another token.
    isOffline.value = response.status === 403;
    return reply;
  } catch {
    if (signal?.aborted) return null;
    isOffline.value = true;
    return { problems: [{ message: "The workbench is not running." }] };
  }
}
