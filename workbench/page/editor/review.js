// What is wrong with the open game: its faults at once, and its failing examples after a rest.

import { computed, effect, signal } from "@preact/signals";
import { faults, judged, source } from "../files/game.js";
import { ask } from "../shell/engine.js";

const REST = 600; // milliseconds
const WORDS = { passed: "passed", changed: "changed by this variant", failed: "failed" };

const review = signal(null);
export const isCurrent = computed(() => judged.value === source.value);

effect(() => {
  review.value = null;
  if (!isCurrent.value || faults.value.length) return;
  const [asked, controller] = [source.value, new AbortController()];
  const timer = setTimeout(async () => {
    const reply = await ask("editing/review", asked, controller.signal);
    if (reply) review.value = reply;
  }, REST);
  return () => {
    clearTimeout(timer);
    controller.abort();
  };
});

export const problems = computed(() => [
  ...faults.value,
  ...(review.value?.failures ?? review.value?.problems ?? []),
  ...(review.value?.warnings ?? []).map((one) => ({ ...one, isWarning: true })),
]);

export const verdict = computed(() => {
  const { length } = faults.value;
  if (length) return { isBad: true, text: `${length} problem${length > 1 ? "s" : ""}` };
  if (review.value?.problems) return { isBad: true, text: "Examples not run" };
  const counts = review.value?.counts ?? {};
  const tally = Object.keys(WORDS).filter((one) => counts[one]).map((one) => `${counts[one]} ${WORDS[one]}`);
  const text = tally.length ? `Examples: ${tally.join(", ")}` : "The text loads";
  return { isBad: counts.failed > 0, text: judged.value?.game === source.value.game ? text : "" };
});
