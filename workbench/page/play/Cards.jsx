// The characters at the table.

import { useState } from "preact/hooks";
import { dialog, Naming } from "../files/Dialog.jsx";
import { outline } from "../files/game.js";
import { download } from "../files/transfer.js";
import { Adder } from "../forms/Collections.jsx";
import { GAME_CAST } from "../forms/Inputs.jsx";
import { own, spoken } from "../forms/values.js";
import { Problems } from "../shell/Problems.jsx";
import { Failure } from "./Failure.jsx";
import { Checks, SheetDialog, Stats } from "./SheetDialog.jsx";

async function save(table, ids, where) {
  if (table.working.value) return; // as after a double click
  table.working.value = new AbortController();
  const { problems } = await table.save(Object.fromEntries(ids.map((id) => [id, table.fileOf(id).key])));
  table.working.value = null;
  table.failure.value = problems ? { where, problems } : null;
}

function saveAs(table, id) {
  const name = table.nameOf(id).replace(/\.ya?ml$/i, "");
  const stem =
    name
      .toLowerCase()
      .match(/[\p{L}\d]+/gu)
      ?.join("-") ?? "character";
  dialog.value = (
    <Naming
      title={`Save ${name}`}
      verb="Save"
      name={table.fileOf(id) ? `${stem}-copy` : stem}
      about="This makes a character of your own, which the menus then offer. The command line reads it too."
      use={(key) => table.save({ [id]: key }, { isNew: true })}
    />
  );
}

export const Vital = ({ card }) =>
  card?.vital && (
    <span class="vital">
      {spoken(card.vital[0])} <b>{card.vital[1]}</b>
    </span>
  );

function Card({ table, id, open }) {
  const card = table.cardOf(id);
  const [file, name, where] = [table.fileOf(id), table.nameOf(id), `sheet:${id}`];
  const newer = file && own(table.newer.value, file.key);
  const isLocked = !!table.now.pause;
  const [field] = card?.vital ?? [];
  return (
    <li class="card sheet" aria-label={name}>
      <div class="bar">
        <h3>{name}</h3>
        <Vital card={card} />
        <button class="quiet" disabled={isLocked} aria-label={`Send ${name} away`} onClick={() => table.remove(id)}>
          ✕
        </button>
      </div>
      {card?.problems && <Problems problems={card.problems} />}
      {card?.checks && <Checks checks={card.checks} />}
      {card?.shown && (
        <details open={Object.keys(table.now.sheets).length <= 2}>
          <summary>Sheet</summary>
          <Stats pairs={card.shown.filter(([one]) => one !== "name" && one !== field)} />
          <Stats pairs={card.derived} isDerived />
          <button
            class="quiet"
            onClick={() => download(file?.key.split("/").at(-1) ?? `${name}.yaml`, table.now.sheets[id].text)}
          >
            Download
          </button>
        </details>
      )}
      {newer && (
        <p class="banner" role="alert">
          {file.key} has {newer.version ? "changed on disk" : "gone"}, and will not be written over.{" "}
          {newer.version && (
            <button
              disabled={isLocked}
              onClick={() => confirm(`Drop what has happened to ${name} here?`) && table.reset(id)}
            >
              Load the newer file
            </button>
          )}
        </p>
      )}
      <div class="chips">
        <button disabled={isLocked || !card} onClick={() => open({ id })}>
          Edit
        </button>
        <button disabled={isLocked} title="Bring another like this" onClick={() => table.act("bring", { id }, where)}>
          Another
        </button>
        {!newer && (file || table.now.sheets[id].from) && (
          <button disabled={isLocked} title="Back to how it started" onClick={() => table.reset(id)}>
            Reset
          </button>
        )}
        {file && !newer ? (
          <button disabled={!table.isUnsaved(id)} title={file.key} onClick={() => save(table, [id], where)}>
            {table.isUnsaved(id) ? "Save" : "Saved"}
          </button>
        ) : (
          <button onClick={() => saveAs(table, id)}>Save as…</button>
        )}
      </div>
      <Failure table={table} where={where} />
    </li>
  );
}

export function Cards({ table }) {
  const [form, setForm] = useState(null);
  const ids = Object.keys(table.now.sheets);
  const kinds = Object.keys(outline.value.sheets);
  const offered = kinds.flatMap(GAME_CAST.offered).map(([name, label]) => [table.seatOf(name) ?? name, label]);
  const unsaved = ids.filter((id) => table.isUnsaved(id));
  const isLocked = !!table.now.pause;
  // Sheets such as a weapon's are parts of others, and those are written first.
  const likeliest = kinds.find((kind) => GAME_CAST.offered(kind).length) ?? kinds.at(-1);
  return (
    <section class="sheets" aria-label="Characters">
      <h2 class="heading">Characters</h2>
      <div class="rule-buttons">
        {offered.length > 0 && (
          <Adder
            label="Bring a character"
            prompt="Bring…"
            options={offered}
            disabled={isLocked}
            onPick={(id) => table.act("bring", { id }, "sheets")}
          />
        )}
        {likeliest && (
          <button disabled={isLocked} onClick={() => setForm({ sheet: likeliest })}>
            New character
          </button>
        )}
        {unsaved.length > 1 && <button onClick={() => save(table, unsaved, "sheets")}>Save all</button>}
      </div>
      <Failure table={table} where="sheets" />
      {!ids.length && <p class="faint">Whoever a rule is played with takes a seat here, and keeps their wounds.</p>}
      {isLocked && <p class="faint">What happens is kept once this play ends.</p>}
      <ul>
        {ids.map((id) => (
          <Card key={id} table={table} id={id} open={setForm} />
        ))}
      </ul>
      {form && (!form.id || ids.includes(form.id)) && (
        <SheetDialog table={table} {...form} onClose={() => setForm(null)} />
      )}
    </section>
  );
}
