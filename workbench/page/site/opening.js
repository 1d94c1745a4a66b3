// The page's first questions. They are answered as the site is built, so nobody waits for the engine.

const WIDTHS = [280, 480, 680]; // A chart is stretched to any width from the nearest of these below it.
const FOR_WIDER_CHARTS = 2000; // milliseconds
const OF_THE_GAME_ALONE = ["book/page", "editing/review", "odds/chart"];

const isBlank = (value) => !value || (typeof value === "object" && !Object.keys(value).length);

/** The same for bodies that differ only in order, in what they leave blank, or in their width. */
function nameOf(route, { look, stamp, ...body }) {
  const parts = Object.entries({ ...body, dark: look?.dark }).filter(([, value]) => !isBlank(value));
  return JSON.stringify([route, ...parts.sort(([one], [other]) => (one < other ? -1 : 1))]);
}

/** `saved` are the keys of the visitor's files. Like drafts, they spoil any answer that they could change. */
export function openingAnswer(site, route, { drafts, ...body }, saved) {
  const isOfTheGame = (key) =>
    key in site.files || key.startsWith("bundled:") || site.folders.some((one) => `./${key}`.includes(`${one}/`));
  const changed = [...saved, ...Object.keys(drafts ?? {})];
  if (changed.some((key) => !OF_THE_GAME_ALONE.includes(route) || isOfTheGame(key))) return undefined;
  const width = Math.max(WIDTHS[0], body.look?.width ?? 0);
  const found = site.answers[nameOf(route, body)]?.findLast((one) => one.width <= width);
  return found && structuredClone(found.reply);
}

/** Gives the game's `title`, the `answers` and what its book has `leftOut`, or the `problems` that keep the game from loading. */
export async function askOpening(site, ask) {
  const answers = {};
  async function note(route, body) {
    const reply = await ask(route, body);
    if (!reply.problems) (answers[nameOf(route, body)] ??= []).push({ width: body.look?.width ?? 0, reply });
    return reply;
  }

  const { first: game } = await note("files/list", {});
  const source = { game };
  const { title, rules, problems } = await note("outline/rules", source);
  if (problems) return { problems };
  await note("files/game", source);
  await note("files/read", { key: game });
  await note("editing/review", source);
  const book = await note("book/page", source);
  const leftOut = book.leftOut ?? book.problems.map(({ message }) => `The rulebook is left out. ${message}`);
  const rule = rules.find((one) => one.line && one.rolls) ?? rules.find((one) => one.rolls) ?? rules[0];
  if (!rule) return { title, answers, leftOut };
  const inputs = Object.fromEntries(rule.inputs.map(({ name, suggested }) => [name, suggested]));
  const deadline = performance.now() + FOR_WIDER_CHARTS;
  for (const width of WIDTHS) {
    for (const dark of [false, true]) {
      await note("odds/chart", { ...source, rule: rule.name, inputs, compare: true, look: { width, dark } });
    }
    if (performance.now() > deadline) break;
  }
  return { title, answers, leftOut };
}
