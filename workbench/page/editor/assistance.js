// Completion, types on hover and definitions, all from the checker's index.

import { acceptCompletion, autocompletion, moveCompletionSelection, selectedCompletion } from "@codemirror/autocomplete";
import { EditorView, hoverTooltip, keymap } from "@codemirror/view";
import { goTo, source } from "../files/game.js";
import { ask } from "../shell/engine.js";
import { placeOf, spanOf } from "./places.js";

const WORD = /[\p{L}\p{N}_]*$/u;

const askAt = (route, file, state, at, cancel) =>
  ask(`editing/${route}`, { ...source.peek(), file, ...placeOf(state.doc, at) }, cancel);

async function complete(file, context) {
  const word = context.matchBefore(WORD);
  const isAfterDot = context.state.sliceDoc(word.from - 1, word.from) === "." && !context.matchBefore(/[\d.]\.\w*/);
  if (!context.explicit && !isAfterDot && (word.text.length < 2 || /^\d|^d\d/.test(word.text))) return null;
  const controller = new AbortController();
  context.addEventListener("abort", () => controller.abort());
  const reply = await askAt("complete", file, context.state, word.from, controller.signal);
  if (!reply?.options) return null;
  const options = reply.options.map(({ about, ...option }) => ({ ...option, info: about || undefined }));
  return { from: word.from, options, validFor: /^[\p{L}\p{N}_]*$/u };
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

async function hover(file, view, at) {
  const { state } = view;
  if (!state.wordAt(at)) return null;
  const { name } = await askAt("describe", file, state, at);
  if (!name || view.state.doc !== state.doc) return null;
  const dom = element(
    "div",
    { className: "name-card" },
    element("p", {}, element("code", {}, name.signature), " ", element("small", {}, name.kind)),
    name.about && element("p", {}, name.about),
    name.place && element("button", { onclick: () => goTo(name.place), title: "F12" }, "Go to definition"),
  );
  const { from, to } = spanOf(state.doc, name.span);
  return { pos: from, end: to, above: true, create: () => ({ dom }) };
}

function toDefinition(file, view, at = view.state.selection.main.head) {
  askAt("describe", file, view.state, at).then(({ name }) => name?.place && goTo(name.place));
  return true;
}

/** None is chosen at first, so that Enter after a whole word starts a line. Tab takes the best. */
const takeCompletion = (view) =>
  (selectedCompletion(view.state) || moveCompletionSelection(true)(view)) && acceptCompletion(view);

export const assistance = (file) => [
  autocompletion({
    override: [(context) => complete(file, context)],
    icons: false,
    selectOnOpen: false,
    interactionDelay: 0,
  }),
  hoverTooltip((view, at) => hover(file, view, at), { hideOnChange: true }),
  keymap.of([
    { key: "F12", run: (view) => toDefinition(file, view) },
    { key: "Tab", run: takeCompletion },
  ]),
  EditorView.domEventHandlers({
    mousedown: (event, view) =>
      (event.ctrlKey || event.metaKey) && toDefinition(file, view, view.posAtCoords(event, false)),
  }),
];
