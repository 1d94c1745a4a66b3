// A rule's odds as a chart, with one roll of it, its best play, and what an edit moves.

import { useEffect, useRef, useState } from "preact/hooks";
import { faults } from "../files/game.js";
import { useAnswer } from "../shell/answers.js";
import { ask } from "../shell/engine.js";
import { Problems } from "../shell/Problems.jsx";
import { Asking, useVariables } from "./Asking.jsx";
import { Chart, loadVega, useLook } from "./Chart.jsx";
import { Card, Notes, Ranges, Table } from "./controls.jsx";
import { Moves } from "./Moves.jsx";
import { asked, change, question } from "./question.js";

const STANDINGS = { exact: "Exact", bounded: "Within a proven bound", estimate: "Estimate" };

function Headlines({ headlines }) {
  return headlines.map(([name, figures], at) => (
    <div class="headline">
      {headlines.length > 1 && <span class={`series series-${at}`}>{name}</span>}
      <dl>{figures.map(([label, figure]) => <div><dt>{label}</dt><dd>{figure}</dd></div>)}</dl>
    </div>
  ));
}

/** A roll is shown only beside the question that it was made for. */
function useRoll() {
  const [rolled, setRolled] = useState(null);
  const body = question.value;
  const roll = async () => setRolled({ body, count: (rolled?.count ?? 0) + 1, ...(await ask("odds/roll", body)) });
  return [rolled?.body === body && rolled, roll];
}

function Rolled({ rolled }) {
  const card = useRef();
  useEffect(() => void card.current.scrollIntoView({ block: "nearest" }), [rolled]);
  return (
    <section id="rolled" class="card" aria-label="Roll" aria-live="polite" ref={card}>
      {rolled.problems ? <Problems problems={rolled.problems} /> : (
        <>
          <div class="outcome" key={rolled.count}>
            <p><span class="faint">{rolled.title}</span> <strong>{rolled.value}</strong></p>
            {rolled.dice.map((face) => <span class="face">{face}</span>)}
            {rolled.diceLeftOut > 0 && `and ${rolled.diceLeftOut} more`}
          </div>
          <pre tabIndex={0}>{rolled.story}</pre>
        </>
      )}
    </section>
  );
}

function Strategy() {
  const answer = useAnswer("odds/strategy", question.value, { pause: 300 });
  return (
    <Card id="strategy" title="Best play" answer={answer} isBlocked={faults.value.length > 0}>
      {answer.reply && <Notes notes={answer.reply.notes} />}
      {answer.reply?.tables.map((table) => <Table {...table} />)}
    </Card>
  );
}

function Answers() {
  const frame = useRef();
  const [compare, setCompare] = useState(true);
  const [rolled, roll] = useRoll();
  const varied = Object.fromEntries(asked.value.varied);
  const answer = useAnswer("odds/chart", { ...question.value, varied, compare, look: useLook(frame) });
  const odds = answer.reply;
  const badge = odds && [odds.standing, STANDINGS[odds.standing] + (odds.next ? ", sharpening…" : "")];
  const controls = (
    <div class="actions">
      {odds?.base && (
        <label class="inline faint">
          <input type="checkbox" checked={compare} onChange={() => setCompare(!compare)} /> Show {odds.base}
        </label>
      )}
      <button onClick={roll}>Roll once</button>
    </div>
  );
  return (
    <>
      <Card id="odds" title="Odds" isBlocked={faults.value.length > 0} {...{ answer, badge, controls }}>
        <div class="frame" ref={frame}>
          {odds && <Chart spec={odds.chart} label={`Chart of ${odds.title}. Its numbers follow.`} />}
        </div>
        {odds && (
          <>
            <div id="headlines"><Headlines headlines={odds.headlines} /></div>
            <Notes notes={odds.notes} />
            <details id="numbers">
              <summary>All the numbers</summary>
              <Table rows={odds.table} rowsLeftOut={odds.rowsLeftOut} />
            </details>
          </>
        )}
      </Card>
      {rolled && <Rolled rolled={rolled} />}
      {question.value.best && <Strategy />}
      <Moves isWaiting={answer.isWorking} />
    </>
  );
}

export function OddsView() {
  const variables = useVariables();
  useEffect(() => void loadVega(), []);
  const ranges = (
    <Ranges labels={["Vary", "And vary"]} variables={variables} pairs={asked.value.varied}
      onChange={(varied) => change({ varied })} />
  );
  return <Asking variables={variables} more={ranges}><Answers /></Asking>;
}
