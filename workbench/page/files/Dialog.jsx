// One question at a time, in a dialog that stays open until it is answered without problems.

import { signal } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Problems } from "../shell/Problems.jsx";
import { drafts } from "./drafts.js";
import { folder } from "./memory.js";

/** What is on screen, or null. */
export const dialog = signal(null);

/** `onSubmit` gets the form's values, and may resolve to a reply with `problems`. */
export function Dialog({ title, about, verb, onSubmit, isWide, children }) {
  const element = useRef();
  const isBusy = useRef(false);
  const [problems, setProblems] = useState([]);
  useLayoutEffect(() => {
    element.current.showModal();
    element.current.querySelector("[name=name]")?.select();
  }, []);

  async function submit(event) {
    event.preventDefault();
    if (isBusy.current) return;
    isBusy.current = true;
    const reply = await onSubmit(Object.fromEntries(new FormData(event.target)));
    isBusy.current = false;
    if (reply?.problems) return setProblems(reply.problems.map(({ line, ...rest }) => rest));
    element.current?.close();
    reply?.afterwards?.();
  }

  return (
    <dialog ref={element} class={isWide && "wide"} aria-label={title} onClose={() => (dialog.value = null)}>
      <form onSubmit={submit} onInput={() => setProblems([])}>
        <h2>{title}</h2>
        <p class="faint">{about}</p>
        {children}
        <Problems problems={problems} />
        <div class="actions">
          <button type="button" onClick={() => element.current.close()}>Cancel</button>
          <button class="primary">{verb}</button>
        </div>
      </form>
    </dialog>
  );
}

/** Asks for a new file's name, and passes its key to `use`. */
export function Naming({ name, suffix = ".yaml", within = "", use, children, ...words }) {
  function submit(values) {
    const typed = values.name.trim();
    const hasSuffix = typed.toLowerCase().replace(/\.yml$/, ".yaml").endsWith(suffix);
    const key = within + typed + (hasSuffix ? "" : suffix);
    if (/[/\\]/.test(typed)) return { problems: [{ message: "A name cannot have a `/` or a `\\` in it." }] };
    if (key in drafts.value) return { problems: [{ message: `You have unsaved work called ${key}.` }] };
    return use(key, values);
  }

  return (
    <Dialog {...words} onSubmit={submit}>
      <label for="name">Name</label>
      <input id="name" name="name" defaultValue={name} required autocomplete="off" spellcheck={false} />
      {children}
      <small>In {folder.value}</small>
    </Dialog>
  );
}
