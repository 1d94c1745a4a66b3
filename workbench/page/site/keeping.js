// Keeps the site's files in the browser, for visits with no network.

import { effect } from "@preact/signals";
import { admitted } from "./remote.js";

const LINGER = 20_000; // milliseconds, after which a visitor seems to be staying

/** A package is kept once it has been used, or after a while if the game's own rulebook needs it. */
export async function keepOffline(site) {
  await navigator.serviceWorker.register("offline.js");
  const prefix = `houserule ${new URL(".", location).pathname} `;
  const cache = await caches.open(prefix + site.build);
  const keep = (addresses) => Promise.all(addresses.map(async (one) => (await cache.match(one)) ?? cache.add(one)));
  const addressesOf = (names) => names.map((name) => site.engine[`${name}.zip`]);
  const packages = addressesOf(site.packages);
  const always = Object.values(site.engine).filter((address) => !packages.includes(address));
  const keptBefore = await Promise.all(packages.map((address) => caches.match(address)));
  await keep(["./", "site.json", ...site.page, ...always, ...packages.filter((_, at) => keptBefore[at])]);
  // An earlier build stays until this one is whole.
  const earlier = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== prefix + site.build);
  await Promise.all(earlier.map((name) => caches.delete(name)));
  await navigator.serviceWorker.ready;
  const keepIfPossible = (names) => void keep(addressesOf(names)).catch(() => {});
  effect(() => keepIfPossible(admitted.value));
  if (!navigator.connection?.saveData) setTimeout(keepIfPossible, LINGER, site.needed);
}
