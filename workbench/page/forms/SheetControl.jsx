// A sheet: one of the game's characters, its fields in a form, or its fields as text.

import { useContext, useState } from "preact/hooks";
import { game, outline } from "../files/game.js";
import { Box, Cast, Control, Field, Menu } from "./Control.jsx";
import { entriesOf, isMap, own, plain, spoken } from "./values.js";

const [FORM, TEXT] = ["\nform", "\ntext"]; // no name has a line break
/** What was filled in or typed for each control, to come back to after another choice. */
const putAside = new Map();

/** `usual` has the values that blank fields come to, where those are known. */
export function SheetFields({ sheet, value, onChange, path, usual = {} }) {
  const keyOf = (name) => Object.keys(value).find((key) => plain(key) === plain(name)) ?? name;
  const set = (name, changed) => {
    const { [keyOf(name)]: _, ...others } = value;
    onChange(changed === "" ? others : { ...value, [keyOf(name)]: changed });
  };
  return (
    <div class="fields">
      {(own(outline.value.sheets, sheet) ?? []).map((slot) => (
        <Control
          key={slot.name}
          slot={{ ...slot, usual: slot.usual ?? own(usual, slot.name) ?? null }}
          label={spoken(slot.name)}
          path={`${path}.${slot.name}`}
          value={own(value, keyOf(slot.name)) ?? ""}
          onChange={(changed) => set(slot.name, changed)}
        />
      ))}
    </div>
  );
}

export function SheetControl({ slot, label, value, onChange, path }) {
  const { offered, fieldsOf } = useContext(Cast);
  const [isTyping, setTyping] = useState(false);
  const [isOpen, setOpen] = useState(isMap(value) && !Object.keys(value).length);
  const named = offered(slot.sheet);
  const shown = value === "" && !isTyping ? (slot.usual ?? (slot.default || named.length ? "" : {})) : value;
  const mode = isMap(shown) ? FORM : isTyping || /[:\n]/.test(shown) ? TEXT : String(shown);
  const fields = mode === FORM && <SheetFields sheet={slot.sheet} value={shown} onChange={onChange} path={path} />;
  if (fields && !named.length && /[.[]/.test(path.replace(/^.*:/, ""))) {
    return (
      <fieldset class="group wide">
        <legend>{label}</legend>
        {fields}
      </fieldset>
    );
  }
  const pick = async (picked) => {
    const keyFor = (one) => JSON.stringify([game.value, path, one]);
    if (mode === FORM || mode === TEXT) putAside.set(keyFor(mode), shown);
    let next = picked;
    if (picked === FORM || picked === TEXT) {
      const start = mode === FORM ? shown : (mode !== TEXT && mode && (await fieldsOf?.(mode, slot.sheet))) || {};
      next = putAside.get(keyFor(picked)) ?? (picked === FORM ? start : entriesOf(start).join("\n"));
    }
    setTyping(picked === TEXT);
    setOpen(true);
    onChange(next);
  };
  const options = [
    ...(slot.default && typeof slot.usual !== "string" ? [["", "the usual"]] : []),
    ...named,
    [FORM, mode === FORM ? "These fields" : "Fill in the fields…"],
    [TEXT, mode === TEXT ? "As typed" : "Type the fields…"],
  ];
  return (
    <Field label={label} wide={mode === FORM || mode === TEXT}>
      {(id) => (
        <>
          <Menu id={id} options={options} value={mode} onChange={pick} />
          {fields && (
            <details class="folded" open={isOpen} onToggle={(event) => setOpen(event.target.open)}>
              <summary>{entriesOf(shown).join(", ") || "No fields yet"}</summary>
              <div class="group" role="group" aria-label={`Fields of ${label}`}>
                {fields}
              </div>
            </details>
          )}
          {mode === TEXT && (
            <Box
              tag="textarea"
              aria-label={`Fields of ${label}`}
              placeholder="field: value"
              value={shown}
              rows={Math.min(12, shown.split("\n").length + 1)}
              onChange={(text) => (setTyping(true), onChange(text))}
            />
          )}
        </>
      )}
    </Field>
  );
}
