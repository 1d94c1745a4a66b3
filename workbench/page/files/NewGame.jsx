// Start a game from a template, a pasted table or a file.

import { useState } from "preact/hooks";
import { useAnswer } from "../shell/answers.js";
import { ask } from "../shell/engine.js";
import { saveNewGame } from "./actions.jsx";
import { Naming } from "./Dialog.jsx";
import { unusedKey } from "./game.js";
import { stemOf } from "./keys.js";
import { OpenFile } from "./OpenFile.jsx";

const TABLE = {
  name: "table",
  title: "A table that I paste",
  about: "A random table from a spreadsheet, a book or your notes.",
};
const SAMPLE = "d6\tWeather\n1-3\tClear\n4-5\tRain\n6\tStorm";

export function NewGame() {
  const { reply } = useAnswer("files/starters", {}, { pause: 0 });
  const [picked, pick] = useState(null);
  const starters = reply ? [...reply.starters, TABLE] : [];
  const chosen = picked ?? starters[0]?.name;
  const use = async (name, { table }) => saveNewGame(await ask("files/start", { name, starter: chosen, table }));
  const about = "Pick the dice that you like. You get a small game to chart, play and change.";
  return (
    <Naming title="New game" about={about} verb="Start" name={stemOf(unusedKey("my-game.yaml"))} use={use} isWide>
      <fieldset class="starters">
        <legend>Start from</legend>
        {starters.map(({ name, title, about }) => (
          <label key={name}>
            <input type="radio" name="starter" checked={name === chosen} onChange={() => pick(name)} />
            <span><b>{title}</b><small>{about}</small></span>
          </label>
        ))}
      </fieldset>
      {chosen === TABLE.name && (
        <label class="field">
          Your table
          <textarea name="table" rows="6" required placeholder={SAMPLE} wrap="off" spellcheck={false} />
        </label>
      )}
      <p class="inline faint">Have a game already? <OpenFile /></p>
    </Naming>
  );
}
