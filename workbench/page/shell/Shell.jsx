// The frame: the game's menu, the views, and the text beside them.

import { BookView } from "../book/BookView.jsx";
import { EditorPane } from "../editor/EditorPane.jsx";
import { GameMenu } from "../files/GameMenu.jsx";
import { game } from "../files/game.js";
import { BalanceView } from "../odds/BalanceView.jsx";
import { OddsView } from "../odds/OddsView.jsx";
import { PlayView } from "../play/PlayView.jsx";
import { isOffline } from "./engine.js";
import { view } from "./view.js";

const VIEWS = {
  odds: ["Odds", OddsView],
  balance: ["Balance", BalanceView],
  play: ["Play", PlayView],
  book: ["Rulebook", BookView],
  edit: ["Edit", OddsView],
};

export function Shell({ children }) {
  const [, View] = VIEWS[view.value];
  return (
    <>
      <header>
        <h1><img src="static/die.svg" alt="" width="24" height="24" /> <span>houserule</span></h1>
        <GameMenu />
        {children}
      </header>
      <nav aria-label="Views">
        {Object.entries(VIEWS).map(([name, [label]]) => (
          <button class={`to-${name}`} aria-current={view.value === name} onClick={() => (view.value = name)}>{label}</button>
        ))}
      </nav>
      {isOffline.value && (
        <p class="banner" role="alert">
          This workbench has stopped. Run <code>houserule serve</code> again, and open the address that it prints. Your edits are kept in this browser.
        </p>
      )}
      <main data-view={view.value}>
        <div class="view">{game.value && <View key={game.value} />}</div>
        <section id="source" aria-label="The game's text"><EditorPane /></section>
      </main>
    </>
  );
}
