// The parts that the odds and the balance build their forms and answers from.

import { useEffect, useState } from "preact/hooks";
import { Problems, Worded } from "../shell/Problems.jsx";

const SLOW = 400; // milliseconds before a wait is worth showing

export const spoken = (name) => name.replaceAll("_", " ");

export function TextBox({ onChange, ...properties }) {
  const onInput = (event) => onChange(event.target.value);
  return <input spellcheck={false} autocomplete="off" autocapitalize="off" onInput={onInput} {...properties} />;
}

/** A menu of the things that a rule reads, by group. It keeps a `value` that is no longer among them. */
export function VariableMenu({ variables, value = "", none, onPick, ...properties }) {
  const groups = [...new Set(variables.map(({ group }) => group))];
  const onChange = (event) => onPick(variables.find(({ name }) => name === event.target.value));
  return (
    <select value={value} onChange={onChange} {...properties}>
      <option value="">{none}</option>
      {value && !variables.some(({ name }) => name === value) && <option>{value}</option>}
      {groups.map((label) => (
        <optgroup label={label}>
          {variables.filter(({ group }) => group === label).map(({ name }) => <option>{name}</option>)}
        </optgroup>
      ))}
    </select>
  );
}

/** Up to as many [name, values] pairs as there are `labels`, with a blank one for the next. */
export function Ranges({ labels, variables, pairs, onChange }) {
  return labels.slice(0, pairs.length + 1).map((label, at) => {
    const [name, values] = pairs[at] ?? [];
    const free = variables.filter((one) => one.name === name || !pairs.some(([other]) => other === one.name));
    const pick = (one) => onChange(pairs.toSpliced(at, 1, ...(one ? [[one.name, one.values]] : [])));
    return (
      <div class="field">
        <label class="field">{label}<VariableMenu variables={free} value={name} none="nothing" onPick={pick} /></label>
        {name && (
          <TextBox aria-label={`Values of ${name}`} placeholder="such as 1..8, or 1d6, 2d4" value={values}
            onChange={(text) => onChange(pairs.with(at, [name, text]))} />
        )}
      </div>
    );
  });
}

/** The first row is the heading. `action` gives a last cell for each other row. */
export function Table({ rows: [heading, ...rows], rowsLeftOut, action }) {
  return (
    <div class="scrolls" tabIndex={0}>
      <table>
        {rowsLeftOut > 0 && <caption>{rowsLeftOut} more not shown</caption>}
        <thead><tr>{heading.map((cell) => <th>{cell}</th>)}{action && <td />}</tr></thead>
        <tbody>
          {rows.map((row, at) => <tr>{row.map((cell) => <td>{cell}</td>)}{action && <td>{action(at)}</td>}</tr>)}
        </tbody>
      </table>
    </div>
  );
}

export const Notes = ({ notes }) => notes.map((note) => <p class="note"><Worded text={note} /></p>);

function useIsSlow(isWorking) {
  const [isSlow, setIsSlow] = useState(false);
  useEffect(() => {
    setIsSlow(false);
    const timer = isWorking && setTimeout(() => setIsSlow(true), SLOW);
    return () => clearTimeout(timer);
  }, [isWorking]);
  return isSlow && isWorking;
}

/** An answer, faded while it does not belong to the question as it stands. */
export function Card({ id, title, answer, badge, isBlocked, controls, form, children }) {
  const isSlow = useIsSlow(answer.isWorking);
  const isStale = isBlocked || answer.problems.length > 0;
  const [standing, words] = isStale ? ["stale", answer.reply && "Stale: from the last version that worked"]
    : isSlow ? ["working", "Working…"] : badge ?? [];
  return (
    <section id={id} class="card" aria-label={title} aria-busy={answer.isWorking} data-standing={standing}>
      <div class="bar">
        <h2 class="heading">{title}</h2>
        <span class="badge" role="status" hidden={!words}>{words}</span>
        {controls}
      </div>
      {form}
      {!isBlocked && <Problems problems={answer.problems} />}
      <div class="fades">{children}</div>
    </section>
  );
}
