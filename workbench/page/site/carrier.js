// Answers the page's questions in a site: from what was worked out ahead, or else by the worker.

import { openingAnswer } from "./opening.js";
import { queued } from "./queue.js";

const UNSTORED = {
  message: "This browser's storage is full or blocked, so that was not saved.",
  hint: "Download your work before you close this page.",
};

export function carrier(site, remote, shelf) {
  let isUsed = false;
  const inTurn = queued(async (route, body, stop) => {
    isUsed = true;
    for (;;) {
      const own = await shelf.read();
      const { reply, written } = await remote.answer(route, JSON.stringify(body), own, stop);
      if (!Object.keys(written).length) return reply;
      try {
        // If another tab has saved meanwhile, Python is asked again, and sees what it wrote.
        if (await shelf.write(own, written)) return reply;
      } catch {
        return { problems: [UNSTORED] };
      }
    }
  });

  // The page keeps asking if the folder has changed, which must not interrupt any work.
  let known = {};
  async function list(revision, stamp, ask) {
    if (known.revision !== revision) {
      const listing = await ask();
      if (listing.problems) return listing;
      // One game's site offers no other bundled games than its variants.
      const isOffered = (key) => !site.game || key.startsWith(listing.first);
      const offered = { games: listing.games.filter(isOffered), examples: listing.examples.filter(isOffered) };
      // The folder's name is what the page keeps its drafts under, and the stamp outlasts a worker.
      known = { revision, listing: { ...listing, ...offered, folder: shelf.name, stamp: String(revision) } };
    }
    return known.listing.stamp === stamp ? { stamp } : known.listing;
  }

  // The game loads while the visitor reads, which would otherwise hold up the first roll.
  remote.start().then(({ failure }) => {
    if (!failure && !isUsed && known.listing) inTurn("outline/rules", { game: known.listing.first });
  });

  return async (route, body, signal) => {
    const { revision, files } = await shelf.read();
    const ask = (body) => openingAnswer(site, route, body, Object.keys(files)) ?? inTurn(route, body, signal);
    return route === "files/list" ? list(revision, body.stamp, () => ask({})) : ask(body);
  };
}
