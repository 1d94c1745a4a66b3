// A play that waits, for a choice or for real dice.

import { useEffect, useRef, useState } from "preact/hooks";
import { outline, source } from "../files/game.js";
import { Box } from "../forms/Control.jsx";
import { titled } from "../forms/values.js";
import { useAnswer } from "../shell/answers.js";
import { Worded } from "../shell/Problems.jsx";
import { Vital } from "./Cards.jsx";
import { Failure } from "./Failure.jsx";
import { Story } from "./Log.jsx";

/** Hints are asked for while they are wanted, so the work stops with a choice or with the tick. */
function useWorths(table, isWanted) {
  const { rule, play } = table.now.pause;
  const [tooLarge, setTooLarge] = useState(null);
  const body = isWanted && !tooLarge ? { ...source.value, pause: { rule, play } } : null;
  const onReply = (reply) => reply.options.length || setTooLarge(reply);
  const { reply, problems, isWorking } = useAnswer("play/worths", body, { onReply });
  if (!isWanted) return {};
  if (isWorking) return { note: "Working out best play. Untick to stop, or just choose." };
  return tooLarge ?? (problems.length ? { note: problems[0].message } : (reply ?? {}));
}

function Choice({ table, choice }) {
  const { hints } = table.settings.value;
  const hasGoal = !!outline.value.rules.find(({ name }) => name === table.now.pause.rule)?.goal;
  const worths = useWorths(table, hints && hasGoal && !table.working.value);
  return (
    <>
      <h3 class="prompt" aria-live="polite">
        <Worded text={choice.prompt} />
      </h3>
      <div class="options" role="group" aria-label="Options">
        {choice.options.map(({ label, face, note }, at) => {
          const { worth, isBest } = worths.options?.[at] ?? {};
          const tags = [worth, isBest && "best", hints && label === choice.habit && "habit"].filter(Boolean);
          return (
            <button key={at} class={isBest ? "best" : ""} onClick={() => table.act("answer", { option: [label] })}>
              <b>{face}</b>
              {note && <small>{note}</small>}
              {tags.length > 0 && <small class="worth">{tags.join(" · ")}</small>}
            </button>
          );
        })}
      </div>
      {(hasGoal || choice.habit) && (
        <label class="inline tick">
          <input type="checkbox" checked={hints} onChange={(event) => table.set({ hints: event.target.checked })} />{" "}
          Show hints
        </label>
      )}
      {worths.note && (
        <small role="status">
          <Worded text={worths.note} />
        </small>
      )}
    </>
  );
}

function Wanted({ table, wanted }) {
  const [text, setText] = useState("");
  const [tapped, setTapped] = useState([]);
  const send = async (faces) => {
    setTapped([]);
    if (faces.length && (await table.act("answer", { faces }))) setText("");
  };
  const tap = (face) => (tapped.length + 1 < wanted.count ? setTapped([...tapped, face]) : send([...tapped, face]));
  const typed = text.split(/[\s,;]+/).filter(Boolean);
  return (
    <form onSubmit={(event) => (event.preventDefault(), send([...tapped, ...typed]))}>
      <h3 class="prompt" aria-live="polite">
        {wanted.prompt}{" "}
        <small>
          For <Worded text={wanted.purpose} />.
        </small>
        {wanted.cast && <small class="cast">{wanted.cast}</small>}
      </h3>
      <div class="faces" role="group" aria-label="Faces">
        {wanted.faces.map((face) => (
          <button type="button" key={face} class={face.length > 4 ? "word" : ""} onClick={() => tap(face)}>
            {face}
          </button>
        ))}
      </div>
      <div class="inline">
        {tapped.map((face, at) => (
          <button
            type="button"
            class="die"
            aria-label={`Take back ${face}`}
            onClick={() => setTapped(tapped.toSpliced(at, 1))}
          >
            {face}
          </button>
        ))}
        <Box
          aria-label="What the dice show"
          placeholder={wanted.count > 1 ? "Each die's face" : "Its face"}
          value={text}
          onChange={(changed) => (setText(changed), (table.failure.value = null))}
        />
        <button disabled={!typed.length}>Enter</button>
        <button type="button" onClick={() => send([...tapped, ...Array(wanted.count - tapped.length).fill(null)])}>
          Roll for me
        </button>
      </div>
    </form>
  );
}

export function Pause({ table }) {
  const { rule, story, choice, wanted, texts = {} } = table.now.pause;
  const { byHabit } = table.settings.value;
  const [card, told] = [useRef(null), useRef(null)];
  useEffect(() => void card.current.scrollIntoView({ block: "start" }), []);
  useEffect(() => void told.current?.scrollTo(0, told.current.scrollHeight), [story]);
  const leave = () => {
    table.set({ byHabit: [...new Set([...byHabit, choice.by])] });
    table.act("answer", {});
  };
  return (
    <div class="card pause" ref={card} aria-busy={!!table.working.value}>
      <div class="bar">
        <h2 class="heading">{titled(rule)}</h2>
        {choice?.by && <span class="badge">{choice.by}</span>}
        <button class="quiet" title="No sheet changes." onClick={() => table.abandon()}>
          Call it off
        </button>
      </div>
      <p class="vitals">
        {Object.keys(texts).map((id) => table.cardOf(id)?.vital && (
          <span key={id}>{table.nameOf(id)} <Vital card={table.cardOf(id)} /></span>
        ))}
      </p>
      <div class="so-far" ref={told} tabIndex={0} aria-label="The play so far" role="region">
        {story ? <Story text={story} /> : <p class="faint">Nothing has happened yet.</p>}
      </div>
      {choice && <Choice table={table} choice={choice} />}
      {wanted && <Wanted table={table} wanted={wanted} />}
      <Failure table={table} where="play" />
      <div class="rule-buttons habits">
        {choice?.hasHabit && (
          <button title="What this player usually does" onClick={() => table.act("answer", { habit: true })}>
            Follow the habit
          </button>
        )}
        {choice?.hasHabit && choice.by && <button onClick={leave}>Leave {choice.by} to habits</button>}
        {byHabit.map((seat) => (
          <button onClick={() => table.set({ byHabit: byHabit.filter((one) => one !== seat) })}>
            Choose for {seat} again
          </button>
        ))}
        {(wanted || choice.hasHabit) && (
          <button onClick={() => table.act("answer", { finish: true })}>
            {wanted ? "Roll the rest for me" : "Let habits finish"}
          </button>
        )}
        {table.working.value && (
          <button class="late" onClick={() => table.stop()}>
            Stop
          </button>
        )}
      </div>
    </div>
  );
}
