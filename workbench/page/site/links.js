// A house rule and a question, as the fragment of a link. A browser sends no fragment to the host.

const START = "#share=";
const MOST_BYTES = 2_000_000;
const MOST_FILES = 100;

export class BadLink extends Error {}

export const isLink = (fragment) => fragment.length > 1 && START.startsWith(fragment.slice(0, START.length));

/** Gzip ends in a checksum, so a link that is cut off or mistyped is never taken for a whole one. */
export async function fragmentOf(shared) {
  const packed = new Blob([JSON.stringify(shared)]).stream().pipeThrough(new CompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const text = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return START + text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

async function unpacked(fragment) {
  // A sentence's full stop or bracket is often copied with a link.
  const text = /^[\w-]*/.exec(fragment.slice(START.length))[0].replaceAll("-", "+").replaceAll("_", "/");
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  const parts = [];
  for (let part, size = 0; (part = (await reader.read()).value); parts.push(part)) {
    if ((size += part.length) > MOST_BYTES) throw new BadLink("This link holds more than a game may.");
  }
  const checksum = Array.from(bytes.slice(-8), (byte) => byte.toString(16).padStart(2, "0")).join("");
  return { ...JSON.parse(await new Blob(parts).text()), id: checksum };
}

const isText = (value) => typeof value === "string";
const isTexts = (value) => value?.constructor === Object && Object.values(value).every(isText);
const isPairs = (value) => Array.isArray(value) && value.every((pair) => Array.isArray(pair) && pair.length === 2 && pair.every(isText));
const isFiles = (value) => isTexts(value) && Object.keys(value).length <= MOST_FILES;
const QUESTION = {
  rule: isText, of: isText, given: isText, goal: isText, inputs: isTexts, tuning: isTexts,
  sliders: isPairs, varied: isPairs, best: (value) => value === true,
};

/** The `game`, its `saved` files and `drafts`, the `question`, the `view`, and an `id` for the link. */
export async function sharedIn(fragment) {
  const shared = await unpacked(fragment).catch((error) => {
    const message = "This link is cut off or damaged. Ask for it again, and copy all of it.";
    throw error instanceof BadLink ? error : new BadLink(message);
  });
  if (!isText(shared.game) || !isFiles(shared.saved) || !isFiles(shared.drafts)) {
    throw new BadLink("This link does not hold a game.");
  }
  const parts = Object.entries(QUESTION).filter(([name, fits]) => fits(shared.question?.[name]));
  return { ...shared, question: Object.fromEntries(parts.map(([name]) => [name, shared.question[name]])) };
}
