// What only a site has in its header: Share, the engine's state, and news of the visitor's work.

import { Dialog, dialog } from "../files/Dialog.jsx";
import { game } from "../files/game.js";
import { nameOf } from "../files/keys.js";
import { awaited, stalled } from "./remote.js";
import { makeLink } from "./sharing.js";
import { isBlocked, setAside } from "./shelf.js";
import { isKept, isOfOneGame, isShared, shelf, trouble } from "./site.js";
import "./site.css";

const LONG = 2000; // letters, which is the most that some chats take

function Share({ address, keys }) {
  const holds = keys.length ? `${keys.map(nameOf).join(", ")} and your question` : "your question";
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(address);
    } catch {
      document.getElementById("link").select();
      return { problems: [{ message: "This browser does not let the page copy. Copy the link from the box." }] };
    }
  };
  return (
    <Dialog title="Share" verb="Copy the link" onSubmit={copy}
      about={`The link itself holds ${holds}. Nothing is uploaded.`}>
      <label for="link">Link</label>
      <input id="link" readOnly value={address} onFocus={({ target }) => target.select()} />
      {address.length > LONG && (
        <small>
          It has {address.length.toLocaleString("en")} letters, and some chats cut off so long a link. A house rule
          makes a shorter one than an edit of the whole game.
        </small>
      )}
    </Dialog>
  );
}

const Notice = ({ id, onHide, role = "alert", children }) => (
  <p id={id} class={`notice ${role}`} role={role}>
    <span>{children}</span>
    {onHide && <button class="quiet" aria-label="Hide this" onClick={onHide}>✕</button>}
  </p>
);

export function SiteTools() {
  const share = async () => (dialog.value = <Share {...await makeLink(shelf.value)} />);
  return (
    <>
      {game.value && <button class="share" data-one-game={isOfOneGame.value} onClick={share}>Share</button>}
      <span id="engine" class="faint" role="status" data-kept={isKept.value}>{awaited.value}</span>
      {trouble.value && <Notice onHide={() => (trouble.value = "")}>{trouble.value}</Notice>}
      {stalled.value && <Notice>{stalled.value.message} {stalled.value.hint}</Notice>}
      {isShared.value && (
        <Notice role="note">This is a shared link, kept apart from <a href={location.pathname}>your own work</a>.</Notice>
      )}
      {isBlocked.value && (
        <Notice id="blocked">This browser's storage is blocked, so nothing can be saved. Download what you want to keep.</Notice>
      )}
      {setAside.value.map(([key, yours]) => (
        <Notice onHide={() => (setAside.value = setAside.value.filter(([other]) => other !== key))}>
          The site has a new {key}. The one that you saved is kept as {yours}.
        </Notice>
      ))}
    </>
  );
}
