// Starts the page as a static site, where a worker stands in for the server.

import { signal } from "@preact/signals";
import { folder, game, start } from "../files/game.js";
import { nameOf } from "../files/keys.js";
import { carryWith } from "../shell/engine.js";
import { view } from "../shell/view.js";
import { carrier } from "./carrier.js";
import { keepOffline } from "./keeping.js";
import { BadLink, isLink, sharedIn } from "./links.js";
import { Remote } from "./remote.js";
import { fillFolder } from "./sharing.js";
import { Shelf } from "./shelf.js";

const LINKED_VIEWS = ["balance", "play", "book"];
const description = document.querySelector("meta[name=houserule-site]")?.content;

export const isSite = !!description;
export const shelf = signal(null);
/** Whether it would open with no network. */
export const isKept = signal(false);
export const isShared = signal(false);
export const isOfOneGame = signal(false);
/** Why the site, or the link that led to it, did not open. */
export const trouble = signal("");

/** Sites on one host share its storage. itch.io gives each upload a new path, so there the game's name counts. */
function shelfName(site) {
  const path = new URL(".", location).pathname;
  return /(^|\.)itch\.zone$/.test(location.hostname) ? `itch.io ${site.game}` : location.host + path;
}

async function linked() {
  try {
    return isLink(location.hash) ? await sharedIn(location.hash) : null;
  } catch (error) {
    if (!(error instanceof BadLink)) throw error;
    trouble.value = error.message;
  }
}

async function openLink(shared) {
  folder.value = shelf.value.name;
  const address = new URL(location);
  const isNew = await fillFolder(shared);
  if (isNew || !address.searchParams.has("game")) address.searchParams.set("game", shared.game);
  history.replaceState(null, "", address);
  await start();
  if (isNew && game.value && game.value !== shared.game) {
    trouble.value = `This link is for ${nameOf(shared.game)}, which the site no longer has.`;
  }
}

export async function openSite() {
  addEventListener("hashchange", () => location.reload());
  const site = await fetch(description, { cache: "no-cache" }).then((found) => found.json()).catch(() => null);
  if (!site) return (trouble.value = "The site's files could not be fetched. Go online, and reload the page.");
  const remote = new Remote(site);
  const started = remote.start();
  const shared = await linked();
  [isShared.value, isOfOneGame.value] = [!!shared, !!site.game];
  if (shared) view.value = LINKED_VIEWS.includes(shared.view) ? shared.view : "odds";
  else if (site.game) view.value = "book";
  shelf.value = new Shelf(shelfName(site) + (shared ? ` (link ${shared.id})` : ""), site.files);
  await shelf.value.catchUp();
  carryWith(carrier(site, remote, shelf.value));
  // A browser keeps no copy of a site on plain HTTP, or if it has no room. It still works online.
  started.then(({ failure }) => failure || keepOffline(site).then(() => (isKept.value = true))).catch(() => {});
  await (shared ? openLink(shared) : start());
}
