// Draws a Vega-Lite description. This is most of the page's weight, so it is loaded when needed.

import { View, parse } from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { compile } from "vega-lite";
import { Handler } from "vega-tooltip";

const tooltip = new Handler({ theme: "custom" }).call;

/** The interpreter spares the page `eval`, which its security policy forbids. */
function viewOf(spec, options) {
  return new View(parse(compile(spec).spec, null, { ast: true }), { expr: expressionInterpreter, ...options });
}

export const draw = (spec, container) => viewOf(spec, { container, renderer: "svg", tooltip }).runAsync();

export const asSvg = (spec) => viewOf(spec, { renderer: "none" }).toSVG();
