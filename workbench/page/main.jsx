import { render } from "preact";
import "./shell/base.css";
import { start } from "./files/game.js";
import { Shell } from "./shell/Shell.jsx";

render(<Shell />, document.body);
start();
