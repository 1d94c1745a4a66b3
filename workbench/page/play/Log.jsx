// What has happened, the latest first.

import { useEffect, useRef } from "preact/hooks";

const LINES_SHOWN = 9;

/** Indented lines wrap under themselves. */
export const Story = ({ text }) => (
  <div class="story">
    {text.split("\n").map((line) => (
      <p style={{ marginLeft: `${line.search(/\S|$/) / 2}em` }}>{line.trim()}</p>
    ))}
  </div>
);

/** A long story folds, but for its end, which tells what changed. */
function Entry({ entry }) {
  const lines = entry.story.split("\n");
  const start = lines.length > LINES_SHOWN ? lines.findLastIndex((line) => line.startsWith(" ")) + 1 : 0;
  const cut = lines.length > LINES_SHOWN ? Math.max(start, lines.length - 2 * LINES_SHOWN) : 0;
  return (
    <>
      <small>
        <b>{entry.title}</b>
        {entry.inputs && ` · ${entry.inputs}`}
      </small>
      <strong>{entry.headline}</strong>
      {entry.dice.length > 0 && (
        <div class="dice">
          {entry.dice.map((face) => (
            <span class="die">{face}</span>
          ))}
        </div>
      )}
      {cut > 0 && (
        <details>
          <summary>How it went</summary>
          <Story text={lines.slice(0, cut).join("\n")} />
        </details>
      )}
      {entry.story && <Story text={lines.slice(cut).join("\n")} />}
    </>
  );
}

export function Log({ table }) {
  const entries = table.log.value;
  const list = useRef(null);
  const seen = useRef(table.entries.value.at(-1)?.number ?? 0);
  const latest = entries.at(-1)?.number ?? 0;
  useEffect(() => {
    if (latest > seen.current) list.current.firstChild.scrollIntoView({ block: "nearest" });
    seen.current = Math.max(seen.current, latest);
  }, [latest]);
  return (
    <section class="log" aria-label="Log">
      <h2 class="heading">Log</h2>
      {!entries.length && <p class="faint">Pick a rule, and what happens is told here.</p>}
      <ol ref={list} aria-live="polite">
        {entries.toReversed().map((entry) => (
          <li class="card" key={entry.number}>
            <Entry entry={entry} />
          </li>
        ))}
      </ol>
    </section>
  );
}
