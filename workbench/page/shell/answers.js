// Keeps an answer in step with its question.

import { useEffect, useState } from "preact/hooks";
import { ask } from "./engine.js";

const PAUSE = 25; // milliseconds without a change before asking

/**
 * Asks again whenever `body` changes, and not at all while it is null.
 * `reply` is the last answer that worked, and `problems` are those of the latest.
 * A reply with `next` is a first draft: that is sent back with the question, for a better one.
 */
export function useAnswer(route, body, { pause = PAUSE, onReply } = {}) {
  const question = body && JSON.stringify(body);
  const [answer, setAnswer] = useState({ question: null, reply: null, problems: [] });
  useEffect(() => {
    if (!question) return;
    const controller = new AbortController();
    const timer = setTimeout(async () => {
      let reply;
      do {
        reply = await ask(route, { ...body, next: reply?.next }, controller.signal);
        if (!reply) return;
        const { problems } = reply;
        if (!problems) onReply?.(reply);
        setAnswer((old) => ({ question, reply: problems ? old.reply : reply, problems: problems ?? [] }));
      } while (reply.next);
    }, pause);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [route, question]);
  const isCurrent = answer.question === question;
  return { reply: answer.reply, problems: isCurrent ? answer.problems : [], isWorking: !!question && !isCurrent };
}
