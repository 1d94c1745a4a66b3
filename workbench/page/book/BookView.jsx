// The open game's rulebook: the very page that `houserule book` writes, in a frame.

import { useEffect, useRef } from "preact/hooks";
import { faults, game, source } from "../files/game.js";
import { stemOf } from "../files/keys.js";
import { download } from "../files/transfer.js";
import { useAnswer } from "../shell/answers.js";
import { Problems, Worded } from "../shell/Problems.jsx";
import "./book.css";

const NARROWEST = 420; // pixels; below this a chart is shrunk, and not laid out afresh

let last = null; // A book takes a while to write, so it outlasts a look at another view.

function useBook() {
  const asked = source.value;
  const isKnown = last?.source === asked;
  const answer = useAnswer("book/page", isKnown ? null : asked);
  if (!isKnown && answer.reply && !answer.isWorking && !answer.problems.length) last = { source: asked, ...answer };
  return last?.source === asked ? last : answer;
}

async function pictureOf(chart, room = Infinity) {
  const { asSvg } = await import("../odds/vega.js");
  const svg = await asSvg(chart.autosize ? { ...chart, width: Math.min(chart.width, room) } : chart);
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}

/** Quotes in users' text are escaped, so only an image can match. */
async function withPictures({ html, charts }) {
  for (const [address, chart] of Object.entries(charts)) {
    const picture = await pictureOf(chart);
    html = html.replace(`src="${address}"`, () => `src="${picture}"`);
  }
  return html;
}

/** A framed text has no address of its own, so its links would lead the frame to the workbench. */
function follow(event) {
  const link = event.target.closest("a[href]");
  const address = link?.getAttribute("href");
  if (!address?.startsWith("#")) return link && Object.assign(link, { target: "_blank", rel: "noreferrer" });
  event.preventDefault();
  link.ownerDocument.getElementById(decodeURIComponent(address.slice(1)))?.scrollIntoView();
}

async function illustrate(page, charts) {
  page.addEventListener("click", follow);
  for (const image of page.images) {
    const chart = charts[image.getAttribute("src")];
    if (chart) image.src = await pictureOf(chart, Math.max(NARROWEST, image.parentNode.clientWidth));
    await new Promise((resolve) => setTimeout(resolve)); // lets the reader scroll meanwhile
  }
}

function LeftOut({ notes }) {
  return notes.length > 0 && (
    <details class="left-out">
      <summary>{notes.length === 1 ? "One thing is" : `${notes.length} things are`} left out</summary>
      <ul>{notes.map((text) => <li><Worded text={text} /></li>)}</ul>
    </details>
  );
}

export function BookView() {
  const { reply: book, problems, isWorking } = useBook();
  const frame = useRef();
  const drawn = useRef();
  useEffect(() => void import("../odds/vega.js"), []);
  if (problems.length) {
    return (
      <div class="book waiting">
        {faults.value.length > 0 && <p>The rulebook will appear when these are mended.</p>}
        <Problems problems={problems} />
      </div>
    );
  }
  if (!book) return <p class="book waiting faint" role="status">Writing the rulebook…</p>;

  const name = `${stemOf(game.value)}.html`;
  const save = async () => download(name, new Blob([await withPictures(book)], { type: "text/html" }));
  const print = () => drawn.current?.then(() => frame.current.contentWindow.print());
  return (
    <div class="book" aria-busy={isWorking}>
      <div class="bar">
        {isWorking ? <span class="faint" role="status">Writing it again…</span> : <LeftOut notes={book.leftOut} />}
        <div class="actions">
          <button disabled={isWorking} onClick={print}>Print</button>
          <button disabled={isWorking} aria-label="Download the rulebook" onClick={save}>Download</button>
        </div>
      </div>
      <iframe key={book.html + JSON.stringify(book.charts)} ref={frame} title="The rulebook" srcdoc={book.html}
        onLoad={({ target }) => (drawn.current = illustrate(target.contentDocument, book.charts))} />
    </div>
  );
}
