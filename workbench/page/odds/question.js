// The question on the form: a rule, its inputs, and what to show. Each game remembers its own.

import { computed, signal } from "@preact/signals";
import { game, outline, source } from "../files/game.js";
import { memory } from "../files/memory.js";
import { filled } from "../forms/Inputs.jsx";

/** `sliders` are fields, constants and cells that are set. They and `varied` are [name, text] pairs. */
const BLANK = { inputs: {}, sliders: [], of: "", given: "", varied: [], best: false, goal: "", tuning: {} };
const states = signal(new Map());

const stateOf = (key) => states.value.get(key) ?? memory.get(`question:${key}`) ?? { rule: null, asked: [] };

function remember(key, state) {
  states.value = new Map(states.peek()).set(key, state);
  memory.set(`question:${key}`, state);
}

/** Until a game has loaded once, there is nothing to ask. */
export const askedRule = computed(() => {
  const rules = outline.value?.rules ?? [];
  const { rule: name } = stateOf(game.value);
  return rules.find((rule) => rule.name === name) ??
    rules.find((rule) => rule.line && rule.rolls) ?? rules.find((rule) => rule.rolls) ?? rules[0];
});

export const asked = computed(() => ({
  ...BLANK,
  ...stateOf(game.value).asked.find((one) => one.rule === askedRule.value?.name),
}));

/** Turns a game's form to `question.rule`, and changes the parts of it that are given. */
export function askQuestion(key, question) {
  const { asked } = stateOf(key);
  const old = asked.find((one) => one.rule === question.rule);
  remember(key, { rule: question.rule, asked: [...asked.filter((one) => one !== old), { ...old, ...question }] });
}

export const change = (parts) => askQuestion(game.peek(), { rule: askedRule.peek().name, ...parts });

export const sharedQuestion = () => askedRule.peek() && { ...asked.peek(), rule: askedRule.peek().name };

/** A new house rule starts with the question that was being asked of its base. */
export function handOver(key, parts = {}) {
  if (askedRule.peek()) askQuestion(key, { ...sharedQuestion(), ...parts });
}

/** Puts values on the form: each in its input's box, or else on a slider. */
export function setValues(values) {
  const names = askedRule.peek().inputs.map(({ name }) => name);
  const inputs = { ...asked.peek().inputs };
  const sliders = new Map(asked.peek().sliders);
  for (const [name, value] of Object.entries(values)) {
    if (names.includes(name)) inputs[name] = value;
    else sliders.set(name, value);
  }
  change({ inputs, sliders: [...sliders] });
}

/** The game, the rule and its inputs, as Python takes them. */
export const subject = computed(() => {
  const rule = askedRule.value;
  return rule && { ...source.value, rule: rule.name, inputs: filled(rule, asked.value.inputs) };
});

/** The whole question but for what is varied. */
export const question = computed(() => {
  const { sliders, of, given, best, goal } = asked.value;
  const settings = Object.fromEntries(sliders);
  return subject.value && { ...subject.value, settings, of, given, best: best && askedRule.value.chooses, goal };
});
