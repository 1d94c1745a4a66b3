// Lists and maps, which grow and shrink an item at a time.

import { useContext, useRef, useState } from "preact/hooks";
import { Box, Cast, Control, Field, Menu, wordsOf } from "./Control.jsx";
import { asText, fresh, isMap } from "./values.js";

const CUSTOM = "\n"; // no name is a line break

const Remove = ({ label, onClick }) => (
  <button type="button" class="remove" aria-label={`Remove ${label}`} onClick={onClick}>
    ×
  </button>
);

function Group({ slot, label, value, onChange, children }) {
  const isAutomatic = value === "" && slot.default && !slot.usual;
  const differs = value !== "" && slot.default && asText(value) !== asText(slot.usual ?? "");
  return (
    <fieldset class="group wide">
      <legend>
        {label} {isAutomatic && <small>automatic</small>}
        {differs && slot.usual?.length !== 0 && asText(slot.usual ?? "") !== "{}" && (
          <button type="button" class="quiet" onClick={() => onChange("")}>
            Back to the usual
          </button>
        )}
      </legend>
      {children}
    </fieldset>
  );
}

const AsTyped = ({ label, value, onChange }) => (
  <Field label={label} wide>
    {(id) => <Box id={id} tag="textarea" value={value} onChange={onChange} />}
  </Field>
);

/** A menu that acts at once, and shows its prompt again. */
export function Adder({ label, prompt = "Add…", options, onPick, ...rest }) {
  const picked = (event) => {
    const { value } = event.target;
    event.target.value = "";
    onPick(value);
  };
  return (
    <select {...rest} class="adder" aria-label={label} onChange={picked}>
      <option value="">{prompt}</option>
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function ListControl(props) {
  const { slot, label, value, onChange, path, hints = [] } = props;
  const { offered } = useContext(Cast);
  const items = value === "" ? (slot.usual ?? []) : value;
  if (!Array.isArray(items)) return <AsTyped {...props} value={asText(value)} />;
  const add = (item) => onChange([...items, item === CUSTOM ? fresh(slot.item) : item]);
  const named = slot.item.kind === "sheet" ? offered(slot.item.sheet) : hints.map((word) => [word, word]);
  const options =
    slot.item.kind === "word" ? wordsOf(slot.item) : named.length ? [...named, [CUSTOM, "Another…"]] : null;
  return (
    <Group {...props}>
      <div class="items">
        {items.map((item, at) => (
          <div class={typeof item === "string" ? "item" : "item wide"} key={at}>
            <Control
              slot={slot.item}
              label={`${label} ${at + 1}`}
              value={item}
              path={`${path}[${at}]`}
              onChange={(changed) => onChange(items.with(at, changed))}
            />
            <Remove label={`${label} ${at + 1}`} onClick={() => onChange(items.toSpliced(at, 1))} />
          </div>
        ))}
        {options ? (
          <Adder label={`Add to ${label}`} options={options} onPick={add} />
        ) : (
          <button type="button" class="adder" aria-label={`Add to ${label}`} onClick={() => add(fresh(slot.item))}>
            Add
          </button>
        )}
      </div>
    </Group>
  );
}

/** Rows are kept here, since a name that is blank or is there twice has no place in a map. */
function useRows(map, onChange) {
  const [typed, setTyped] = useState([]);
  const sent = useRef(null);
  const rows = sent.current === asText(map) ? typed : Object.entries(map);
  const set = (changed) => {
    const named = changed.filter(([key], at) => key.trim() && changed.findIndex(([other]) => other === key) === at);
    sent.current = asText(Object.fromEntries(named));
    setTyped(changed);
    onChange(Object.fromEntries(named));
  };
  return [rows, set];
}

export function MapControl(props) {
  const { slot, label, value, onChange, path } = props;
  const map = value === "" ? (slot.usual ?? {}) : value;
  const [rows, set] = useRows(isMap(map) ? map : {}, onChange);
  if (!isMap(map)) return <AsTyped {...props} value={asText(value)} />;
  const add = (key) => set([...rows, [key, fresh(slot.item)]]);
  const words = slot.key.kind === "word" && wordsOf(slot.key);
  return (
    <Group {...props}>
      {rows.map(([key, item], at) => {
        const naming = {
          "aria-label": `Name of ${label} ${at + 1}`,
          value: key,
          onChange: (name) => set(rows.with(at, [name, item])),
        };
        const isTwice = key && rows.findIndex(([other]) => other === key) < at;
        return (
          <div class={typeof item === "string" ? "item entry" : "item entry tall"} key={at}>
            {words ? (
              <Menu options={words} {...naming} />
            ) : (
              <Box placeholder="name" aria-invalid={isTwice} {...naming} />
            )}
            <Control
              slot={slot.item}
              label={key || `${label} ${at + 1}`}
              value={item}
              path={`${path}[${at}]`}
              onChange={(changed) => set(rows.with(at, [key, changed]))}
            />
            <Remove label={key || `${label} ${at + 1}`} onClick={() => set(rows.toSpliced(at, 1))} />
            {isTwice && <small class="bad wide">This name is here twice, so this row does not count.</small>}
          </div>
        );
      })}
      {words ? (
        <Adder label={`Add to ${label}`} options={words.filter(([word]) => !Object.hasOwn(map, word))} onPick={add} />
      ) : (
        <button type="button" class="adder" aria-label={`Add to ${label}`} onClick={() => add("")}>
          Add
        </button>
      )}
    </Group>
  );
}
