import { signal } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import "./chart.css";

const STEP = 40; // pixels that a chart may stretch before it is laid out afresh
const scheme = matchMedia("(prefers-color-scheme: dark)");
const isDark = signal(scheme.matches);
scheme.addEventListener("change", () => (isDark.value = scheme.matches));

export const loadVega = () => import("./vega.js");

function useWidth(element) {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    // An element that is hidden keeps the width that it had.
    const measure = () => setWidth((old) => element.current?.clientWidth || old);
    const observer = new ResizeObserver(measure);
    observer.observe(element.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return width;
}

/** What Python needs to lay out a chart for this element. */
export function useLook(element) {
  return { width: Math.floor(useWidth(element) / STEP) * STEP, dark: isDark.value };
}

export function Chart({ spec, label }) {
  const frame = useRef();
  const width = useWidth(frame);
  useEffect(() => {
    if (!width) return;
    let isWanted = true;
    const canvas = document.createElement("div");
    const drawing = loadVega().then(async ({ draw }) => {
      const view = isWanted && (await draw(spec.autosize ? { ...spec, width } : spec, canvas));
      if (isWanted) frame.current.replaceChildren(canvas);
      return view;
    });
    return () => {
      isWanted = false;
      drawing.then((view) => view && view.finalize());
      document.getElementById("vg-tooltip-element")?.classList.remove("visible");
    };
  }, [spec, width]);
  return <div class="chart" role="img" aria-label={label} ref={frame} />;
}
