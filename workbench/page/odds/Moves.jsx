// Every rule whose odds a house rule or an edit changes.

import { signal } from "@preact/signals";
import { faults, source } from "../files/game.js";
import { useAnswer } from "../shell/answers.js";
import { Card, Notes, spoken } from "./controls.jsx";
import { change } from "./question.js";

const REST = 500; // milliseconds before the slow look at every rule
const last = signal({}); // so that a change of rule or of view does not start it again

function Moved({ one }) {
  const { rule, inputs, of } = one;
  const given = Object.entries(inputs).filter(([, value]) => value).map((pair) => pair.join(" "));
  const chart = () => change({ rule, inputs, of, given: "", varied: [], sliders: [], best: false });
  return (
    <li>
      <button onClick={chart} title={`${one.share} of its plays come out differently. Click to chart it.`}>
        <span><b>{spoken(rule)}</b> <small>{given.join(", ")}</small></span>
        <meter value={one.distance} aria-label={`${one.share} of plays differ`} />
        <span class="faint">
          {one.movement}
          <small>{one.isSimulated && " · estimate"}{!one.edited && " · through what it uses"}</small>
        </span>
      </button>
    </li>
  );
}

export function Moves({ isWaiting }) {
  const isKnown = last.value.source === source.value;
  const isBlocked = faults.value.length > 0;
  const body = source.value;
  const answer = useAnswer("odds/moves", isKnown || isWaiting || isBlocked ? null : body, {
    pause: REST,
    onReply: (moves) => (last.value = { source: body, moves }),
  });
  const moves = last.value.source?.game === body.game && last.value.moves;
  if (!moves?.moved) return null;
  const names = (label, rules) => (rules.length ? [`${label}: ${rules.map(spoken).join(", ")}.`] : []);
  const notes = [
    ...names("New", moves.added),
    ...names("Removed", moves.removed),
    ...moves.unknown.map(([rule, why]) => `${spoken(rule)} was not compared. ${why}`),
    ...names("The same", moves.moved.length ? moves.same : []),
  ];
  const standing = { ...answer, reply: moves, isWorking: !isKnown && !answer.problems.length };
  return (
    <Card id="moves" title="What this moves" answer={standing} isBlocked={isBlocked}>
      {moves.moved.length ? <ol>{moves.moved.map((one) => <Moved one={one} />)}</ol> : <p>No odds move.</p>}
      <Notes notes={notes} />
    </Card>
  );
}
