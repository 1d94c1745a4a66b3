// A rule's inputs as a form. Every value is text, as it could be written in YAML.

import { useEffect, useRef } from "preact/hooks";
import { outline, source } from "../files/game.js";
import { useAnswer } from "../shell/answers.js";
import { ask } from "../shell/engine.js";
import { Cast, Control } from "./Control.jsx";
import { asText, asTree, isMap, namesOn, own, spoken, titled } from "./values.js";

const MOST_HINTS = 12;
const isOwner = (name, input) => input.name.startsWith(`${name}_`);
const needsName = (slot) => slot.kind === "text" && !slot.default;
const takesNames = (slot) => (slot.item ?? slot).kind === "text";

/** What the form sends: each input as typed, or else as suggested. */
export const filled = (rule, values) =>
  Object.fromEntries(rule.inputs.map(({ name, suggested }) => [name, own(values, name) ?? suggested]));

export const labelOf = (name) => (/\.ya?ml$/i.test(name) ? name : titled(name));

export const GAME_CAST = {
  offered: (sheet) => (own(outline.value.characters, sheet) ?? []).map((name) => [name, labelOf(name)]),
  async fieldsOf(name, sheet) {
    const reply = await ask("outline/characters", { ...source.value, names: { [name]: sheet } });
    return own(reply.fields ?? {}, name);
  },
};

/** For each input that takes text, the names on the sheets beside it: `a_skill` has those of `a`. */
function useHints(rule, texts, known = {}) {
  const slots = rule.inputs.some(takesNames) ? rule.inputs.filter((slot) => slot.kind === "sheet") : [];
  const sheets = slots.map((slot) => [slot, asTree(texts[slot.name], slot) || slot.usual || ""]);
  const named = sheets.filter(([, value]) => !isMap(value)).map(([slot, name]) => [name, slot.sheet]);
  const body = named.length ? { ...source.value, names: Object.fromEntries(named) } : null;
  const fetched = useAnswer("outline/characters", body, { pause: 150 }).reply?.fields ?? {};
  const names = ([slot, value]) => {
    const fields = isMap(value) ? value : (own(known, value) ?? own(fetched, value) ?? {});
    return namesOn(fields, outline.value.sheets[slot.sheet] ?? []);
  };
  return (input) => {
    const owners = sheets.filter(([slot]) => isOwner(slot.name, input));
    return takesNames(input) ? [...new Set((owners.length ? owners : sheets).flatMap(names))].slice(0, MOST_HINTS) : [];
  };
}

/** `cast` says who is on offer, and `known` has the fields of any who are not the game's own. */
export function Inputs({ rule, values, onChange, cast = GAME_CAST, known }) {
  const texts = filled(rule, values);
  const hintsFor = useHints(rule, texts, known);
  // Once another character is picked, what named a part of the last one follows.
  const following = useRef([]);
  useEffect(() => {
    const blanks = rule.inputs.filter(
      (slot) => needsName(slot) && !slot.suggested && !Object.hasOwn(values, slot.name),
    );
    const ready = [...following.current, ...blanks].filter((slot) => hintsFor(slot).length);
    following.current = following.current.filter((slot) => !ready.includes(slot));
    const stale = ready.filter((slot) => !hintsFor(slot).includes(texts[slot.name]));
    if (stale.length)
      onChange({ ...values, ...Object.fromEntries(stale.map((slot) => [slot.name, hintsFor(slot)[0]])) });
  });
  const set = ({ name, kind }, value) => {
    const isPicked = kind === "sheet" && typeof value === "string";
    const owned = rule.inputs.filter((slot) => isPicked && needsName(slot) && isOwner(name, slot));
    following.current = [...following.current.filter((slot) => slot.name !== name), ...owned];
    onChange({ ...values, [name]: asText(value) });
  };
  return (
    <Cast.Provider value={cast}>
      <div class="fields">
        {rule.inputs.map((slot) => (
          <Control
            key={`${rule.name}:${slot.name}`}
            path={`${rule.name}:${slot.name}`}
            slot={slot}
            label={spoken(slot.name)}
            value={asTree(texts[slot.name], slot)}
            hints={hintsFor(slot)}
            onChange={(value) => set(slot, value)}
          />
        ))}
      </div>
    </Cast.Provider>
  );
}
