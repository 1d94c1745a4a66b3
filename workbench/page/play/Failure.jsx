import { useEffect, useRef } from "preact/hooks";
import { Problems } from "../shell/Problems.jsx";

/** Why the last thing tried in this part of the page did not work. It brings itself into sight. */
export function Failure({ table, where }) {
  const box = useRef(null);
  const failure = table.failure.value?.where === where ? table.failure.value : null;
  useEffect(() => void box.current?.scrollIntoView({ block: "nearest" }), [failure]);
  return (
    failure && (
      <div ref={box} class="failure">
        <Problems problems={failure.problems} />
      </div>
    )
  );
}
