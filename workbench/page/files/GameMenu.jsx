// The choice of game, and the ways to start one.

import { useState } from "preact/hooks";
import { view } from "../shell/view.js";
import { makeHouseRule } from "./actions.jsx";
import { dialog } from "./Dialog.jsx";
import { drafts } from "./drafts.js";
import "./files.css";
import { edited, game, listing, open, ownGames } from "./game.js";
import { nameOf, shipsWith } from "./keys.js";
import { memory, unkept } from "./memory.js";
import { NewGame } from "./NewGame.jsx";

const newGame = () => (dialog.value = <NewGame />);

function Invitation() {
  const [isDismissed, setDismissed] = useState(memory.get("invited"));
  function dismiss() {
    memory.set("invited", true);
    setDismissed(true);
  }

  if (isDismissed || ownGames.value.length || view.value !== "odds") return null;
  return (
    <p class="invitation">
      <span>You have no game here yet. Try a bundled one, or</span>
      <button onClick={newGame}>start your own</button>
      <button class="quiet" aria-label="Hide this" onClick={dismiss}>✕</button>
    </p>
  );
}

export function GameMenu() {
  if (!game.value) return null;
  const groups = { "Your games": ownGames.value, Games: listing.value.games, Examples: listing.value.examples };
  const isEdited = (key) =>
    key === game.value ? edited.value.length : Object.keys(drafts.value).some((one) => shipsWith(one, key));
  return (
    <>
      <label class="inline game-menu">
        <span>Game</span>
        <select id="game" aria-label="Game" value={game.value} onChange={(event) => open(event.target.value)}>
          {Object.entries(groups).filter(([, keys]) => keys.length).map(([label, keys]) => (
            <optgroup key={label} label={label}>
              {keys.map((key) => <option key={key} value={key}>{nameOf(key) + (isEdited(key) ? " •" : "")}</option>)}
            </optgroup>
          ))}
        </select>
      </label>
      <button aria-label="New game" onClick={newGame}>New<span class="if-wide"> game</span></button>
      <button class="primary" onClick={makeHouseRule}>Make a house rule</button>
      <Invitation />
      {unkept.value.length > 0 && (
        <p class="banner storage" role="alert">
          This browser's storage is full or blocked. Save or download your work before you close this page.
        </p>
      )}
      {dialog.value}
    </>
  );
}
