// YAML, with colours for the formulas and dice inside it.

import { yamlLanguage } from "@codemirror/lang-yaml";
import { HighlightStyle, indentService, syntaxHighlighting, syntaxTree } from "@codemirror/language";
import { Decoration, ViewPlugin } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const TOKEN = new RegExp(
  [
    /(?<quoted>"[^"]*"|(?<!\w)'[^']*')/,
    /(?<dice>(?<![\p{L}\d_])\d*d(?:\d+|%|f\b|(?=[({]))(?:[a-z!]+\d*)*(?![\p{L}_]))/,
    /(?<number>(?<![\p{L}\d_])\d+(?:\.\d+)?)/,
    /(?<keyword>\b(?:when|otherwise|if|then|else|and|or|not|in|for|of|true|false|original|removed)\b)/,
    /(?<call>[\p{L}_][\p{L}\d_]*(?=\())/,
  ].map((pattern) => pattern.source).join("|"),
  "giu",
);
const CLAUSE = /^(when |for |otherwise$|\d)/;
const PROSE = ["title", "about", "extends", "include", "characters", "refused"];
const MESSAGES = ["says", "refuse", "checks"]; // words, with formulas in braces
const SCALAR = /(?<!Block)Literal$|^BlockLiteralContent$/;
const MOST_HANGING = 16;

const mark = (name) => Decoration.mark({ class: `token-${name}` });

function keysAbove(node, doc) {
  const keys = [];
  for (let pair = node.parent; pair; pair = pair.parent) {
    const key = pair.name === "Pair" && pair.getChild("Key");
    if (key) keys.push(doc.sliceString(key.from, key.to));
  }
  return keys;
}

function* tokens(text, start) {
  for (const { 0: token, index, groups } of text.matchAll(TOKEN)) {
    yield mark(Object.keys(groups).find((name) => groups[name])).range(start + index, start + index + token.length);
  }
}

function* scalar(node, doc) {
  const text = doc.sliceString(node.from, node.to);
  const keys = keysAbove(node, doc);
  if (node.parent.name === "Key") {
    if (CLAUSE.test(text)) yield* tokens(text, node.from);
    else if (text) yield mark(keys.length > 2 ? "key" : "heading").range(node.from, node.to);
  } else if (keys.some((key) => MESSAGES.includes(key))) {
    for (const { 0: hole, index } of text.matchAll(/\{[^{}]*\}/g)) {
      yield mark("call").range(node.from + index, node.from + index + hole.length);
    }
  } else if (!PROSE.includes(keys[0])) {
    const quote = node.name === "QuotedLiteral" ? 1 : 0;
    yield* tokens(text.slice(quote, text.length - quote), node.from + quote);
  }
}

/** A wrapped line hangs under its own start, so that the indentation can still be read. */
function hanging(line) {
  const depth = Math.min(MOST_HANGING, /^ */.exec(line.text)[0].length) + 2;
  return Decoration.line({ attributes: { style: `--hang: ${depth}ch` } }).range(line.from);
}

function decorations({ state, viewport: { from, to } }) {
  const [found, { doc }] = [[], state];
  for (let at = from; at <= to; at = doc.lineAt(at).to + 1) found.push(hanging(doc.lineAt(at)));
  syntaxTree(state).iterate({
    from,
    to,
    enter({ name, node }) {
      if (SCALAR.test(name)) found.push(...scalar(node, doc));
    },
  });
  return Decoration.set(found, true);
}

const colours = ViewPlugin.define(
  (view) => ({
    marks: decorations(view),
    update({ view, state, startState, docChanged, viewportChanged }) {
      if (docChanged || viewportChanged || syntaxTree(state) !== syntaxTree(startState)) this.marks = decorations(view);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

/** As deep as the line above, or deeper if that one opens something. */
const indentation = indentService.of((context, at) => {
  const { text } = context.lineAt(at, -1);
  return /^ */.exec(text)[0].length + (/:\s*([>|]-?\s*)?(#.*)?$|^\s*- [^{[]*: /.test(text) ? context.unit : 0);
});

export const ruleset = [
  yamlLanguage,
  syntaxHighlighting(HighlightStyle.define([{ tag: tags.comment, class: "token-comment" }])),
  colours,
  indentation,
];
