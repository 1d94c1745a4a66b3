// A sheet in a form, with what follows from it.

import { useEffect, useRef, useState } from "preact/hooks";
import { outline, source } from "../files/game.js";
import { Cast, Field, Menu } from "../forms/Control.jsx";
import { GAME_CAST } from "../forms/Inputs.jsx";
import { SheetFields } from "../forms/SheetControl.jsx";
import { isMap, own, spoken } from "../forms/values.js";
import { useAnswer } from "../shell/answers.js";
import { Problems } from "../shell/Problems.jsx";

function told(value, isInner = false) {
  if (typeof value === "string") return { true: "yes", false: "no" }[value] ?? spoken(value);
  const parts = isMap(value)
    ? Object.entries(value).map(([key, item]) => (key === "name" ? told(item) : `${spoken(key)} ${told(item, true)}`))
    : value.map((item) => told(item, true));
  const text = parts.filter(Boolean).join(", ") || "none";
  return isInner ? `(${text})` : text;
}

export const Stats = ({ pairs, isDerived }) => (
  <dl class={isDerived ? "stats derived" : "stats"}>
    {pairs.map(([name, value]) => (
      <div>
        <dt>{spoken(name)}</dt> <dd>{told(value)}</dd>
      </div>
    ))}
  </dl>
);

export const Checks = ({ checks }) => checks.map((check) => <p class="check">{check}</p>);

// A file's name means nothing within another file.
const NAMED = { ...GAME_CAST, offered: (sheet) => GAME_CAST.offered(sheet).filter(([name]) => !name.includes(".")) };

/** With no `id` it makes a new character, starting on that kind of `sheet`. */
export function SheetDialog({ table, id, sheet: first, onClose }) {
  const [sheet, setSheet] = useState(id ? table.now.sheets[id].sheet : first);
  // Only what the form changes is kept, since the sheet under it may move, as when its file does.
  const [changes, setChanges] = useState({});
  const present = { ...table.cardOf(id)?.fields, ...changes };
  const fields = Object.fromEntries(Object.entries(present).filter(([, value]) => value !== undefined));
  const setFields = (next) => {
    const differing = Object.keys({ ...fields, ...next }).filter((name) => own(next, name) !== own(fields, name));
    setChanges({ ...changes, ...Object.fromEntries(differing.map((name) => [name, own(next, name)])) });
  };
  const question = { id, sheet, fields };
  const { reply, problems } = useAnswer(
    "play/edit",
    { ...source.value, sheets: table.now.sheets, ...question },
    { pause: 120 },
  );
  const kinds = Object.keys(outline.value.sheets).map((kind) => [kind, spoken(kind)]);
  const title = id ? table.nameOf(id) : "New character";
  const element = useRef(null);
  useEffect(() => element.current.showModal(), []);
  const done = async (event) => {
    event.preventDefault();
    if (await table.act("edit", question, "dialog")) element.current.close();
  };
  return (
    <dialog ref={element} class="sheet-dialog" aria-label={title} onClose={onClose}>
      <form onSubmit={done}>
        <h2>{title}</h2>
        <div class="sheet-form">
          {!id && kinds.length > 1 && (
            <Field label="kind of sheet" wide>
              {(one) => (
                <Menu id={one} options={kinds} value={sheet} onChange={(kind) => (setSheet(kind), setChanges({}))} />
              )}
            </Field>
          )}
          <Cast.Provider value={NAMED}>
            <SheetFields
              key={sheet}
              sheet={sheet}
              value={fields}
              onChange={setFields}
              path={`sheet:${id ?? ""}`}
              usual={(reply?.card ?? table.cardOf(id))?.usual}
            />
          </Cast.Provider>
        </div>
        <div class="follows">
          <Problems problems={problems} />
          {reply && !problems.length && (
            <>
              <Checks checks={reply.card.checks ?? []} />
              <Stats pairs={reply.card.derived ?? []} isDerived />
            </>
          )}
        </div>
        <div class="actions">
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button
            class="primary"
            disabled={problems.length > 0 || (id && table.cardOf(id)?.text !== table.now.sheets[id]?.text)}
          >
            Done
          </button>
        </div>
      </form>
    </dialog>
  );
}
