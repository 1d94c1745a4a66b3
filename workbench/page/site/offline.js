// The service worker. The page fills the cache (see keeping.js), and this only reads it.

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

const kept = (request) => caches.match(request, { ignoreSearch: true, ignoreVary: true });

/** An engine's file never changes under its name. For the rest, a new build must show at once. */
async function respond(request) {
  const isLasting = request.url.startsWith(`${registration.scope}engine/`);
  if (isLasting) return (await kept(request)) ?? fetch(request);
  const fresh = await fetch(request, { cache: "no-cache" }).catch(() => Response.error());
  // A page that is still open may ask for a file of the build before.
  return fresh.type === "error" || fresh.status >= 400 ? ((await kept(request)) ?? fresh) : fresh;
}

addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method === "GET" && request.url.startsWith(registration.scope)) event.respondWith(respond(request));
});
