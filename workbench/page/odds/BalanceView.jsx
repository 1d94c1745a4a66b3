// A designer's questions: what matters most, and what number meets a target.

import { useEffect, useRef, useState } from "preact/hooks";
import { faults } from "../files/game.js";
import { useAnswer } from "../shell/answers.js";
import { Problems } from "../shell/Problems.jsx";
import { view } from "../shell/view.js";
import { Asking, keepAsHouseRule, useVariables } from "./Asking.jsx";
import { Chart, useLook } from "./Chart.jsx";
import { Card, Notes, Ranges, Table, TextBox } from "./controls.jsx";
import { asked, change, question, setValues } from "./question.js";

const REST = 250; // milliseconds: these are too slow to ask at each key press
const tune = (parts) => change({ tuning: { ...asked.peek().tuning, ...parts } });

function Tuning({ body, measure, variables, heaviest }) {
  const { tuning } = asked.value;
  const [problems, setProblems] = useState([]);
  const first = variables.find(({ name }) => name === heaviest);
  const { adjust = first ? [[first.name, first.values]] : [], each = [], to = "" } = tuning;
  // Where a chance is asked for, 65 can only mean 65%.
  const target = measure?.isChance && Number(to) > 1 ? `${to.trim()}%` : to;
  const asking = body && to.trim() && adjust.length > 0 &&
    { ...body, adjust: Object.fromEntries(adjust), varied: Object.fromEntries(each), to: target };
  const answer = useAnswer("balancing/tune", asking || null, { pause: REST });
  useEffect(() => setProblems([]), [JSON.stringify(asking)]);
  const found = asking && answer.reply;
  const form = (
    <div class="fields">
      <label class="field">
        Aim for
        <TextBox value={to} placeholder={measure?.isChance ? "such as 65%" : "such as 4.5"}
          onChange={(to) => tune({ to, ...(adjust.length > 0 && { adjust }) })} />
      </label>
      <Ranges labels={["By changing", "And", "And also"]} variables={variables} pairs={adjust}
        onChange={(adjust) => tune({ adjust })} />
      <Ranges labels={["For each"]} variables={variables} pairs={each} onChange={(each) => tune({ each })} />
    </div>
  );
  const keep = async (values) => {
    const problems = await keepAsHouseRule(values);
    if (problems.length) setProblems(problems);
    else view.value = "odds";
  };
  const action = (at) => (
    <span class="actions">
      <button disabled={answer.isWorking} title="Put it on the form" onClick={() => setValues(found.settings[at])}>Try</button>
      {!each.length && (
        <button disabled={answer.isWorking} title="Make a house rule of it" onClick={() => keep(found.settings[at])}>Keep</button>
      )}
    </span>
  );
  return (
    <Card id="tuning" title="Find the number" isBlocked={faults.value.length > 0} {...{ answer, form }}>
      {found ? <><Table rows={found.table} action={action} /><Notes notes={found.notes} /></>
        : <p class="note">Give a figure to aim for, and what may change to reach it.</p>}
      <Problems problems={problems} />
    </Card>
  );
}

function Answers({ variables }) {
  const frame = useRef();
  const look = useLook(frame);
  const measuring = useAnswer("balancing/measures", question.value);
  const measures = measuring.reply?.measures ?? [];
  const measure = measures.find(({ of }) => of === asked.value.tuning.of) ?? measures[0];
  const isReady = measure && !measuring.isWorking && !measuring.problems.length;
  const body = isReady ? { ...question.value, of: measure.of } : null;
  const weighing = useAnswer("balancing/weigh", body && { ...body, look }, { pause: REST });
  const weights = weighing.reply;
  const answer = isReady ? weighing : { ...measuring, reply: weights };
  const isBlocked = faults.value.length > 0;
  const form = measure && (
    <p class="measure">
      {measures.length === 1 ? <span>{measure.label}</span> : (
        <select aria-label="What to balance" value={measure.of} onChange={({ target }) => tune({ of: target.value })}>
          {measures.map(({ of, label }) => <option value={of}>{label}</option>)}
        </select>
      )}
      {weights && <strong class="fades">{weights.figure}</strong>}
    </p>
  );
  return (
    <>
      <Card id="standing" title={asked.value.sliders.length ? "With your sliders" : "As it stands"} {...{ answer, form, isBlocked }} />
      <Tuning {...{ body, measure, variables }} heaviest={weights?.names[0]} />
      <Card id="weighing" title="What matters most" answer={{ ...answer, problems: [] }}
        isBlocked={isBlocked || answer.problems.length > 0}>
        <div class="frame" ref={frame}>
          {weights?.chart && <Chart spec={weights.chart} label={`What moves ${weights.title}. Its numbers follow.`} />}
        </div>
        {weights && (
          <details open={!weights.chart}>
            <summary>All the numbers</summary>
            <Table rows={weights.table} />
            <Notes notes={weights.notes} />
          </details>
        )}
      </Card>
    </>
  );
}

export function BalanceView() {
  const variables = useVariables();
  return <Asking variables={variables}><Answers variables={variables} /></Asking>;
}
