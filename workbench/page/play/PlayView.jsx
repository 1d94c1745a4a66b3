// The table: the characters, the rule or choice at hand, and the log.

import { useEffect, useMemo, useState } from "preact/hooks";
import { faults, game, outline, source } from "../files/game.js";
import { own } from "../forms/values.js";
import { useAnswer } from "../shell/answers.js";
import { Problems } from "../shell/Problems.jsx";
import { Cards } from "./Cards.jsx";
import { Log } from "./Log.jsx";
import { Pause } from "./Pause.jsx";
import { Rules } from "./Rules.jsx";
import { Table } from "./table.js";
import "./play.css";

/** Keeps the cards in step with the sheets and any paused play, and an unchanged sheet in step with its file. */
function useCards(table) {
  const { sheets, pause } = table.now;
  const files = Object.keys(sheets)
    .map((id) => table.fileOf(id))
    .filter(Boolean);
  const versions = Object.fromEntries(files.map(({ key, version }) => [key, version]));
  const standing = Object.fromEntries(
    Object.entries(sheets).map(([id, seat]) => [id, { ...seat, text: own(pause?.texts ?? {}, id) ?? seat.text }]),
  );
  useAnswer("play/cards", faults.value.length ? null : { ...source.value, sheets: standing, versions }, {
    pause: 0,
    onReply({ cards, newer }) {
      table.cards.value = cards;
      table.newer.value = newer;
    },
  });
  useEffect(() => {
    if (pause || table.working.value) return;
    for (const id of Object.keys(sheets)) {
      if (table.newer.value[table.fileOf(id)?.key]?.version && !table.isUnsaved(id)) table.reset(id);
    }
  }, [table.newer.value, !pause]);
}

export function PlayView() {
  const table = useMemo(() => new Table(game.value), []);
  const [side, setSide] = useState("play");
  useCards(table);
  useEffect(() => {
    addEventListener("storage", table.recall);
    return () => {
      removeEventListener("storage", table.recall);
      table.stop();
    };
  }, []);
  useEffect(() => void (table.failure.value = null), [source.value]);
  const seated = Object.keys(table.now.sheets).length;
  const hasSheets = seated > 0 || Object.keys(outline.value?.sheets ?? {}).length > 0;
  const turnTo = (name, event) => {
    setSide(name);
    event.target.closest(".view").scrollTo(0, 0);
  };
  const tab = (name, label) => (
    <button aria-pressed={side === name} onClick={(event) => turnTo(name, event)}>
      {label}
    </button>
  );
  return (
    <div class={hasSheets ? "table" : "table sheetless"} data-side={side}>
      <div class="table-bar">
        {hasSheets && (
          <div class="sides">
            {tab("play", "Play")}
            {tab("sheets", `Characters${seated ? ` (${seated})` : ""}`)}
          </div>
        )}
        <h2>{outline.value?.title}</h2>
        <div class="actions">
          <button disabled={!table.canUndo} onClick={() => table.undo()}>
            Undo
          </button>
          <button
            disabled={!!table.working.value || !(seated || table.now.logged.length)}
            onClick={() => table.clear()}
            title="Sends the characters away and empties the log. No file changes."
          >
            Clear table
          </button>
        </div>
      </div>
      {faults.value.length > 0 && (
        <div class="card table-faults">
          <p>The game's text has a problem, so play waits.</p>
          <Problems problems={faults.value} />
        </div>
      )}
      {outline.value && (
        <>
          {hasSheets && <Cards table={table} />}
          <section class="at-hand" aria-label="Play">
            {table.now.pause ? <Pause table={table} /> : <Rules table={table} />}
          </section>
          <Log table={table} />
        </>
      )}
    </div>
  );
}
