import { render } from "preact";
import "./shell/base.css";
import { start } from "./files/game.js";
import { Shell } from "./shell/Shell.jsx";
import { isSite, openSite } from "./site/site.js";
import { SiteTools } from "./site/SiteTools.jsx";

render(<Shell>{isSite && <SiteTools />}</Shell>, document.body);
if (isSite) openSite();
else start();
