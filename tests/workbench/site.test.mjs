// The parts of a site's page that need no browser. test_site_files.py runs this.

import assert from "node:assert/strict";
import test from "node:test";
import { fragmentOf, isLink, sharedIn } from "../../workbench/page/site/links.js";
import { queued } from "../../workbench/page/site/queue.js";

const SHARED = { game: "mine.yaml", saved: {}, drafts: { "mine.yaml": "title: Café 🎲" }, question: { rule: "toss" } };

test("a link holds what was shared, whatever punctuation follows it", async () => {
  const { id, ...shared } = await sharedIn(`${await fragmentOf(SHARED)}).`);
  assert.deepEqual(shared, SHARED);
});

test("a link that is cut off anywhere says so", async () => {
  const whole = await fragmentOf(SHARED);
  for (let end = "#s".length; end < whole.length; end++) {
    assert.ok(isLink(whole.slice(0, end)));
    await assert.rejects(sharedIn(whole.slice(0, end)), /cut off/);
  }
  assert.ok(!["", "#", "#sheets"].some(isLink));
});

test("a link gives only texts, and not too many", async () => {
  const opened = async (parts) => sharedIn(await fragmentOf({ ...SHARED, ...parts }));
  await assert.rejects(opened({ drafts: { "mine.yaml": 1 } }), /not hold a game/);
  await assert.rejects(opened({ drafts: { "mine.yaml": "#".repeat(3e6) } }), /more than a game/);
  assert.deepEqual((await opened({ question: { rule: "toss", sliders: 5, other: "" } })).question, { rule: "toss" });
});

test("a quick question interrupts a slow one, and a dropped one is never begun", async () => {
  const begun = [];
  const ask = queued((route, _, stop) => new Promise((resolve) => {
    if (begun.push(route) > 1) resolve({ route });
    stop.onabort = () => resolve({ problems: ["cancelled"] });
  }));
  const dropping = new AbortController();
  const asked = [ask("odds/moves", {}), ask("odds/chart", {}, dropping.signal), ask("files/read", {})];
  dropping.abort();
  assert.deepEqual(await Promise.all(asked), [{ route: "odds/moves" }, undefined, { route: "files/read" }]);
  assert.deepEqual(begun, ["odds/moves", "files/read", "odds/moves"]);
});
