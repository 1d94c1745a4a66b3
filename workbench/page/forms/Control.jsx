// The control for a value of any shape. A slot is a shape with a `name`, a `default` and its `usual` value.

import { createContext } from "preact";
import { useId } from "preact/hooks";
import { Adder, ListControl, MapControl } from "./Collections.jsx";
import { NumberField } from "./NumberField.jsx";
import { SheetControl } from "./SheetControl.jsx";
import { plain, spoken, written } from "./values.js";
import "./forms.css";

/** Who is on offer: `offered(sheet)` gives `[name, label]` pairs, and `fieldsOf(name, sheet)` promises a copy. */
export const Cast = createContext({ offered: () => [], fieldsOf: null });

/** A default that is a formula is described, since it cannot be typed in. */
export const usualOf = (slot) => (typeof slot.usual === "string" ? slot.usual : slot.default ? "auto" : "");

export function Field({ label, children, wide }) {
  const id = useId();
  return (
    <div class={wide ? "field wide" : "field"}>
      <label for={id}>{label}</label>
      {children(id)}
    </div>
  );
}

/** A value that is not among the `options` is still shown, so the menu never hides what is sent. */
export function Menu({ options, value, onChange, ...rest }) {
  const chosen = options.find(([one]) => one === value) ?? options.find(([one]) => plain(one) === plain(value));
  return (
    <select {...rest} value={chosen?.[0] ?? value} onChange={(event) => onChange(event.target.value)}>
      {(chosen ? options : [[value, value || "Choose…"], ...options]).map(([one, label]) => (
        <option key={one} value={one}>
          {label}
        </option>
      ))}
    </select>
  );
}

export const wordsOf = (shape) => shape.words.map((word) => [word, spoken(word)]);

export function Box({ value, onChange, tag: Tag = "input", ...rest }) {
  const typed = (event) => onChange(event.target.value);
  return <Tag {...rest} value={value} spellcheck={false} autocomplete="off" onInput={typed} />;
}

function WordControl({ slot, label, value, onChange }) {
  const words =
    slot.kind === "bool"
      ? [
          ["true", "yes"],
          ["false", "no"],
        ]
      : wordsOf(slot);
  const options = slot.default && !slot.usual ? [["", "automatic"], ...words] : words;
  return (
    <Field label={label}>
      {(id) => <Menu id={id} options={options} value={value || (slot.usual ?? "")} onChange={onChange} />}
    </Field>
  );
}

function TextControl({ slot, label, value, onChange, hints = [] }) {
  return (
    <Field label={label}>
      {(id) => (
        <div class="hinted">
          <Box
            id={id}
            tag={value.includes("\n") ? "textarea" : "input"}
            value={value}
            placeholder={usualOf(slot)}
            onChange={onChange}
          />
          {hints.length > 0 && (
            <Adder label={`Pick ${label}`} prompt="" options={hints.map((word) => [word, word])} onPick={onChange} />
          )}
        </div>
      )}
    </Field>
  );
}

/** Numbers in a row, or anything that came as text. */
function TypedControl({ slot, label, value, onChange }) {
  const inBox = (one) => (typeof one === "string" ? one : written(one).replace(/^\[([^[].*)\]$/, "$1"));
  const placeholder = slot.usual?.length
    ? inBox(slot.usual)
    : slot.usual || !slot.default
      ? "such as 1, 2, 3"
      : "automatic";
  return (
    <Field label={label}>
      {(id) => <Box id={id} value={inBox(value)} placeholder={placeholder} onChange={onChange} />}
    </Field>
  );
}

export function Control(props) {
  const { slot, label, value, onChange } = props;
  const isText = typeof value === "string";
  if (slot.kind === "sheet") return <SheetControl {...props} />;
  if (slot.kind === "list" && !["int", "number"].includes(slot.item.kind)) return <ListControl {...props} />;
  if (slot.kind === "map") return <MapControl {...props} />;
  if (!isText || slot.kind === "list" || slot.kind === "pool") return <TypedControl {...props} />;
  if (slot.kind === "word" || slot.kind === "bool") return <WordControl {...props} />;
  if (slot.kind !== "int" && slot.kind !== "number") return <TextControl {...props} />;
  const { low, high } = slot;
  return <NumberField {...{ label, value, low, high, onChange }} usual={usualOf(slot)} isWhole={slot.kind === "int"} />;
}
