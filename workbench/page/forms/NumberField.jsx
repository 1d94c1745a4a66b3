// A number box with a slider. The box holds text, so what is not a number is never lost or guessed at.

import { useId, useRef } from "preact/hooks";
import "./forms.css";

const WHOLE = /^\s*[-+−]?\d+\s*$/;
const NUMBER = /^\s*[-+−]?(\d+\.?\d*|\.\d+|\d+\/\d+)([eE][-+]?\d+)?\s*$/;

function valueOf(text) {
  const [top, bottom = 1] = text.replace("−", "-").split("/");
  return NUMBER.test(text) ? top / bottom : NaN;
}

/** An end that is not given is set around the number, and moves only once a typed number passes it. */
function useEnds(number, low, high) {
  const kept = useRef(null);
  if (Number.isFinite(number) && !(kept.current?.[0] <= number && number <= kept.current[1])) {
    const reach = Math.max(6, Math.ceil(Math.abs(number)));
    kept.current = [number > 0 ? 0 : Math.floor(number) - reach, Math.ceil(number) + reach];
  }
  const [least, most] = kept.current ?? [0, 10];
  return [low ?? Math.min(least, (high ?? Infinity) - 1), high ?? Math.max(most, (low ?? -Infinity) + 1)];
}

/** `low` and `high` end the slider. A blank box stands for `usual`. */
export function NumberField({ label, value, low, high, onChange, usual = "", isWhole = false }) {
  const id = useId();
  const text = String(value ?? "");
  const number = valueOf(text.trim() || usual);
  const [least, most] = useEnds(number, low, high);
  const isFaulty = text.trim() !== "" && !(isWhole ? WHOLE : NUMBER).test(text);
  const nudge = (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!step || !Number.isInteger(number)) return;
    event.preventDefault();
    onChange(String(number + step));
  };
  return (
    <div class="field number-field">
      <label for={id}>{label}</label>
      <div class="inline">
        <input
          id={id}
          value={text}
          placeholder={usual}
          autocomplete="off"
          inputMode={isWhole && low >= 0 && low !== null ? "numeric" : "text"}
          aria-invalid={isFaulty}
          onInput={(event) => onChange(event.target.value)}
          onKeyDown={nudge}
        />
        <input
          type="range"
          aria-label={`Slide ${label}`}
          min={least}
          max={most}
          tabIndex={-1}
          step={Number.isFinite(number) && !Number.isInteger(number) ? 0.05 : 1}
          value={Number.isFinite(number) ? number : least}
          onInput={(event) => onChange(event.target.value)}
        />
      </div>
      {isFaulty && <small class="bad">This is not a {isWhole && "whole "}number.</small>}
    </div>
  );
}
