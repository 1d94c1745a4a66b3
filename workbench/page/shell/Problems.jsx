import { goTo } from "../files/game.js";

/** A message marks its code with backticks. */
export const Worded = ({ text }) => text.split("`").map((part, at) => (at % 2 ? <code>{part}</code> : part));

export function Problems({ problems }) {
  return (
    <div class="problems" role="alert">
      {problems.map((problem) => (
        <div class="problem">
          {problem.line && <button type="button" onClick={() => goTo(problem)}>Line {problem.line}</button>}
          <div>
            <p><Worded text={problem.message} /></p>
            {problem.hint && <p class="hint"><Worded text={problem.hint} /></p>}
            {problem.elsewhere && <p class="hint">In {problem.elsewhere}</p>}
          </div>
        </div>
      ))}
    </div>
  );
}
