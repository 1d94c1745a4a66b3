// The form beside the odds and the balance: a rule, its inputs, and what to ask about.

import { useEffect, useState } from "preact/hooks";
import { faults, outline, propose, show } from "../files/game.js";
import { Inputs } from "../forms/Inputs.jsx";
import { NumberField } from "../forms/NumberField.jsx";
import { useAnswer } from "../shell/answers.js";
import { ask } from "../shell/engine.js";
import { Problems, Worded } from "../shell/Problems.jsx";
import { TextBox, VariableMenu, spoken } from "./controls.jsx";
import { asked, askedRule, change, handOver, question, subject } from "./question.js";
import "./odds.css";

const FORMULA = "\n"; // no step is called that
const REST = 350; // milliseconds, so that the chart is drawn first

/** What the rule reads, with values to try. */
export function useVariables() {
  const { reply } = useAnswer("outline/variables", faults.value.length ? null : subject.value, { pause: REST });
  return reply?.variables ?? [];
}

/** Saves the values given as a new house rule, and opens it. Resolves to any problems. */
export async function keepAsHouseRule(values) {
  const settings = { ...question.peek().settings, ...values };
  const reply = await ask("balancing/keep", { ...question.peek(), settings });
  if (reply.problems) return reply.problems;
  // Those inputs are left blank, so that each game's own default counts.
  const blanks = Object.keys(settings).map((name) => [name, ""]);
  handOver(reply.game, { sliders: [], inputs: { ...asked.peek().inputs, ...Object.fromEntries(blanks) } });
  propose(reply.texts, reply.game);
  show(reply.shown);
  return [];
}

function Sliders({ variables }) {
  const { sliders } = asked.value;
  const [problems, setProblems] = useState([]);
  useEffect(() => setProblems([]), [question.value]);
  const inputs = askedRule.value.inputs.map(({ name }) => name);
  const free = variables.filter(({ name }) => !inputs.includes(name) && !sliders.some(([other]) => other === name));
  const slider = ([name, value], at) => {
    const { low, high } = variables.find((one) => one.name === name) ?? {};
    const onChange = (text) => change({ sliders: sliders.with(at, [name, text]) });
    return (
      <div class="slider" key={name}>
        {typeof low === "number" || !variables.length
          ? <NumberField label={name} {...{ value, low, high, onChange }} />
          : <label class="field">{name}<TextBox {...{ value, onChange }} /></label>}
        <button type="button" class="quiet" aria-label={`Put ${name} back`} title="Put it back"
          onClick={() => change({ sliders: sliders.toSpliced(at, 1) })}>✕</button>
      </div>
    );
  };
  return (free.length > 0 || sliders.length > 0) && (
    <>
      <h2 class="heading">What if</h2>
      {sliders.map(slider)}
      <VariableMenu aria-label="Add a slider" variables={free} none="Add a slider…"
        onPick={(one) => change({ sliders: [...sliders, [one.name, String(one.value)]] })} />
      {sliders.length > 0 && (
        <button type="button" onClick={async () => setProblems(await keepAsHouseRule({}))}>Keep as a house rule</button>
      )}
      <Problems problems={problems} />
    </>
  );
}

function Topic({ rule }) {
  const { of } = asked.value;
  const [isTyping, setIsTyping] = useState(false);
  const steps = rule.steps.filter((step) => step !== rule.result);
  const isFormula = isTyping || (of !== "" && !steps.includes(of));
  const pick = ({ target: { value } }) => {
    setIsTyping(value === FORMULA);
    if (value !== FORMULA) change({ of: value });
  };
  const type = (text) => {
    setIsTyping(true);
    change({ of: text });
  };
  return (
    <div class="field">
      <label class="field">
        Odds of
        <select value={isFormula ? FORMULA : of} onChange={pick}>
          <option value="">{rule.steps.includes(rule.result) ? spoken(rule.result) : "the result"}</option>
          {steps.map((step) => <option value={step}>{spoken(step)}</option>)}
          <option value={FORMULA}>A formula…</option>
        </select>
      </label>
      {isFormula && <TextBox aria-label="Formula" placeholder="such as damage >= 3" value={of} onChange={type} />}
    </div>
  );
}

function Choices({ rule }) {
  const { best, goal } = asked.value;
  return (
    <>
      <label class="field">
        Choices
        <select value={best ? "best" : "habits"} onChange={({ target }) => change({ best: target.value === "best" })}>
          <option value="habits">follow habits</option>
          <option value="best">best play</option>
        </select>
      </label>
      {best && (
        <label class="field">
          Goal
          <TextBox placeholder={rule.goal ?? "such as most result"} value={goal} onChange={(goal) => change({ goal })} />
        </label>
      )}
    </>
  );
}

/** `children` are the answers, and `more` are further controls. */
export function Asking({ variables, more, children }) {
  const rule = askedRule.value;
  if (!rule) {
    const mend = faults.value.length ? "The odds will appear when the text's problems are mended." : "";
    return <p class="empty">{mend || (outline.value ? "This game has no rules yet." : "Loading…")}</p>;
  }
  const { inputs, given } = asked.value;
  return (
    <div class="asking">
      <div class="rule">
        <label class="heading" for="rule">Rule</label>
        <select id="rule" value={rule.name} onChange={({ target }) => change({ rule: target.value })}>
          {outline.value.rules.map(({ name }) => <option value={name}>{spoken(name)}</option>)}
        </select>
        <p id="about" class="faint"><Worded text={rule.about} /></p>
      </div>
      <div class="answers" key={rule.name}>{children}</div>
      <form key={`form ${rule.name}`} aria-label="Question" noValidate onSubmit={(event) => event.preventDefault()}>
        <Inputs rule={rule} values={inputs} onChange={(inputs) => change({ inputs })} />
        <h2 class="heading">Ask</h2>
        <div class="fields">
          <Topic rule={rule} />
          {more}
          <label class="field">
            Only when
            <TextBox placeholder="a condition" value={given} onChange={(given) => change({ given })} />
          </label>
          {rule.chooses && <Choices rule={rule} />}
        </div>
        <Sliders variables={variables} />
      </form>
    </div>
  );
}
