// The rules as buttons, the form of the one at hand, and plain dice.

import { useState } from "preact/hooks";
import { outline } from "../files/game.js";
import { Box } from "../forms/Control.jsx";
import { filled, GAME_CAST, Inputs } from "../forms/Inputs.jsx";
import { asText, asTree, isMap, own, spoken, titled } from "../forms/values.js";
import { Worded } from "../shell/Problems.jsx";
import { Failure } from "./Failure.jsx";

const MOST_RECENT = 4;
const QUICK_DICE = ["d4", "d6", "2d6", "d8", "d10", "d12", "d20", "d100"];
const takesCast = (rule) => rule.inputs.some((slot) => own(outline.value.characters, (slot.item ?? slot).sheet));

/** A rule is in the first group that fits it. */
const GROUPS = [
  ["With choices", (rule) => rule.chooses],
  ["Actions", (rule) => takesCast(rule) && (rule.rolls || rule.updates.length)],
  ["Rolls", (rule) => rule.inputs.length && rule.rolls],
  ["Tables and single rolls", (rule) => rule.rolls],
  ["Other rules", () => true],
];

/** Those at the table come first. A file that is seated goes by its seat. */
function castOf(table) {
  const ids = Object.keys(table.now.sheets);
  const label = (id) => {
    const [field, value] = table.cardOf(id)?.vital ?? [];
    return field ? `${table.nameOf(id)} (${spoken(`${field} ${value}`)})` : table.nameOf(id);
  };
  return {
    offered: (sheet) => [
      ...ids.filter((id) => table.now.sheets[id].sheet === sheet).map((id) => [id, label(id)]),
      ...GAME_CAST.offered(sheet).filter(([name]) => !table.seatOf(name)),
    ],
    fieldsOf: (name, sheet) => table.cardOf(name)?.fields ?? GAME_CAST.fieldsOf(name, sheet),
  };
}

/** An example shows off a corner of a rule. At the table, its form starts on defaults and those who are seated. */
function forTable(table, rule) {
  const trees = rule.inputs.map((slot) => (slot.default ? "" : asTree(slot.suggested, slot)));
  const used = trees.flat();
  let isRecast = false;
  const named = (shape) => (value) => {
    if (!value || (!isMap(value) && table.seatOf(value))) return value;
    const seated = Object.keys(table.now.sheets).filter((id) => table.now.sheets[id].sheet === shape.sheet);
    const others = isMap(value) ? (own(outline.value.characters, shape.sheet) ?? []) : [];
    const free = [...seated, ...others].find((name) => !used.includes(name));
    if (!free) return value;
    isRecast = true;
    used.push(free);
    return free;
  };
  const cast = rule.inputs.map((slot, at) =>
    Array.isArray(trees[at]) ? trees[at].map(named(slot.item ?? slot)) : named(slot)(trees[at]),
  );
  // Text that named a part of the example's own character is left for the form to fill.
  const blank = (slot) =>
    !isRecast || slot.default
      ? null
      : slot.kind === "text"
        ? ""
        : slot.item?.kind === "text" && slot.kind === "list"
          ? []
          : null;
  return { ...rule, inputs: rule.inputs.map((slot, at) => ({ ...slot, suggested: asText(blank(slot) ?? cast[at]) })) };
}

function begin(table, rule) {
  const { realDice, recent } = table.settings.value;
  table.set({ byHabit: [], recent: [...new Set([rule.name, ...recent])].slice(0, MOST_RECENT) });
  table.act("begin", { rule: rule.name, inputs: filled(rule, own(table.now.values, rule.name) ?? {}), realDice });
}

function RuleButton({ table, rule }) {
  const onClick = () => (rule.inputs.length ? table.set({ rule: rule.name }) : begin(table, rule));
  return (
    <button title={rule.about.replaceAll("`", "")} onClick={onClick}>
      {titled(rule.name)}
    </button>
  );
}

function RealDice({ table }) {
  const onChange = (event) => table.set({ realDice: event.target.checked });
  return (
    <label class="inline tick">
      <input type="checkbox" checked={table.settings.value.realDice} onChange={onChange} /> I roll my own dice
    </label>
  );
}

function RuleForm({ table, rule }) {
  const known = Object.fromEntries(Object.entries(table.cards.value).map(([id, card]) => [id, card.fields]));
  const recent = table.settings.value.recent.filter((name) => name !== rule.name);
  return (
    <>
      <div class="rule-buttons">
        <button onClick={() => table.set({ rule: null })}>‹ All rules</button>
        {outline.value.rules
          .filter(({ name }) => recent.includes(name))
          .map((one) => (
            <RuleButton table={table} rule={one} />
          ))}
      </div>
      <form class="card rule-form" onSubmit={(event) => (event.preventDefault(), begin(table, rule))}>
        <h3>{titled(rule.name)}</h3>
        {rule.about && (
          <p class="faint">
            <Worded text={rule.about} />
          </p>
        )}
        <Inputs
          rule={rule}
          values={own(table.now.values, rule.name) ?? {}}
          cast={castOf(table)}
          known={known}
          onChange={(values) => table.fill(rule.name, values)}
        />
        <div class="bar">
          <button class="primary go" aria-busy={!!table.working.value}>
            {rule.chooses ? "Begin" : rule.rolls ? "Roll" : "Apply"}
          </button>
          {rule.rolls && <RealDice table={table} />}
        </div>
        <Failure table={table} where="play" />
      </form>
    </>
  );
}

function PlainDice({ table }) {
  const [text, setText] = useState("");
  const roll = (dice) => table.act("dice", { text: dice }, "dice");
  return (
    <form class="card plain-dice" onSubmit={(event) => (event.preventDefault(), roll(text.trim() || "2d6"))}>
      <div class="inline">
        <Box
          aria-label="Plain dice"
          placeholder="Any dice, such as 4d6kh3 + 1"
          value={text}
          autocapitalize="off"
          onChange={(typed) => (setText(typed), (table.failure.value = null))}
        />
        <button>Roll dice</button>
      </div>
      <div class="chips">
        {QUICK_DICE.map((dice) => (
          <button type="button" onClick={() => roll(dice)}>
            {dice}
          </button>
        ))}
      </div>
      <Failure table={table} where="dice" />
    </form>
  );
}

function AllRules({ table }) {
  const groupOf = (rule) => GROUPS.find(([, fits]) => fits(rule))[0];
  const groups = GROUPS.map(([title]) => [title, outline.value.rules.filter((rule) => groupOf(rule) === title)]).filter(
    ([, rules]) => rules.length,
  );
  return (
    <div class="card all-rules">
      {groups.map(([title, rules], at) => {
        const buttons = (
          <div class="rule-buttons">
            {rules.map((rule) => (
              <RuleButton key={rule.name} table={table} rule={rule} />
            ))}
          </div>
        );
        return at && title === GROUPS.at(-1)[0] ? (
          <details>
            <summary>{title}</summary>
            {buttons}
          </details>
        ) : (
          <div>
            <h3 class="heading">{title}</h3>
            {buttons}
          </div>
        );
      })}
      {groups.length ? <RealDice table={table} /> : <p class="faint">This game has no rules yet.</p>}
      <Failure table={table} where="play" />
    </div>
  );
}

export function Rules({ table }) {
  const rule = outline.value.rules.find(({ name }) => name === table.settings.value.rule);
  return rule ? (
    <RuleForm table={table} rule={forTable(table, rule)} />
  ) : (
    <>
      <AllRules table={table} />
      <PlainDice table={table} />
    </>
  );
}
