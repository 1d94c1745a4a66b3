// A rule's inputs as a form. Every value is text, as it would be written in YAML.

/** What the form sends: each input as typed, or else as suggested. */
export const filled = (rule, values) =>
  Object.fromEntries(rule.inputs.map(({ name, suggested }) => [name, Object.hasOwn(values, name) ? values[name] : suggested]));

export function Inputs({ rule, values, onChange }) {
  return (
    <div class="fields">
      {Object.entries(filled(rule, values)).map(([name, value]) => (
        <label class="field">{name}<input value={value} onInput={(event) => onChange({ ...values, [name]: event.target.value })} /></label>
      ))}
    </div>
  );
}
