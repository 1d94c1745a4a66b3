// One game's table: the sheets as they stand, the forms, any paused play, the log, and the way back.

import { batch, computed, signal } from "@preact/signals";
import { saveFiles, source } from "../files/game.js";
import { memory } from "../files/memory.js";
import { labelOf } from "../forms/Inputs.jsx";
import { own } from "../forms/values.js";
import { ask } from "../shell/engine.js";

// In characters, for the log and for the way back, since the browser's storage also holds the drafts.
const ROOM = 150_000;
// `logged` has the numbers of the entries that count, so undoing needs no copy of the log.
const EMPTY = { sheets: {}, values: {}, pause: null, logged: [] };
const SETTINGS = { rule: null, recent: [], realDice: false, hints: false, byHabit: [] };

const without = (map, key) => Object.fromEntries(Object.entries(map).filter(([one]) => one !== key));

/** As many of the last items as there is room for, and at least one. */
function latest(items) {
  let used = 0;
  const tooEarly = items.findLastIndex((item) => (used += JSON.stringify(item).length) > ROOM);
  return items.slice(Math.min(tooEarly + 1, items.length - 1));
}

function kept(name, first) {
  const held = signal(memory.get(name) ?? first);
  return {
    recall() {
      const stored = memory.get(name);
      if (stored && JSON.stringify(stored) !== JSON.stringify(held.value)) held.value = stored;
    },
    get value() {
      return held.value;
    },
    set value(value) {
      memory.set(name, (held.value = value));
    },
  };
}

export class Table {
  /** What Python makes of each sheet, and the files that have changed on disk. */
  cards = signal({});
  newer = signal({});
  /** Why the last thing tried did not work, and `where` on the page to say so. */
  failure = signal(null);
  /** While Python works, what stops it. */
  working = signal(null);

  constructor(game) {
    this.state = kept(`table:${game}`, { now: EMPTY, past: [], files: {} });
    this.entries = kept(`log:${game}`, []);
    this.settings = kept(`playing:${game}`, SETTINGS);
    this.log = computed(() => this.entries.value.filter(({ number }) => this.now.logged.includes(number)));
  }

  /** Follow what another tab did at this table. */
  recall = () => batch(() => [this.state, this.entries].forEach((one) => one.recall()));

  get now() {
    return this.state.value.now;
  }
  get canUndo() {
    return this.state.value.past.length > 0;
  }
  fileOf(id) {
    return own(this.state.value.files, id) ?? null;
  }
  /** The seat of one of the game's characters, or of a file, if it is at the table. */
  seatOf(name) {
    return Object.keys(this.now.sheets).find((id) => id === name || this.fileOf(id)?.key === name);
  }
  cardOf(id) {
    return own(this.cards.value, id);
  }

  nameOf(id) {
    const named = (one) => [this.cardOf(one)?.fields.name].find((name) => name && typeof name === "string");
    const isShared = Object.keys(this.now.sheets).some((other) => other !== id && named(other) === named(id));
    return named(id) && !isShared ? named(id) : labelOf(id);
  }

  set(settings) {
    this.failure.value = null;
    this.settings.value = { ...this.settings.value, ...settings };
  }

  /** A step is what one Undo takes back. */
  change(changes, { isStep = true, files = {} } = {}) {
    const state = this.state.value;
    // An older sheet must not come back to be saved over a file that was read since.
    const isReread = Object.entries(files).some(
      ([id, file]) => file && this.fileOf(id) && file.version !== this.fileOf(id).version,
    );
    const past = isReread ? [] : isStep ? latest([...state.past, state.now]) : state.past;
    this.failure.value = null;
    this.state.value = { now: { ...state.now, ...changes }, past, files: { ...state.files, ...files } };
  }

  undo() {
    const { past, files } = this.state.value;
    this.stop();
    this.failure.value = null;
    this.state.value = { now: past.at(-1), past: past.slice(0, -1), files };
  }

  stop() {
    this.working.value?.abort();
    this.working.value = null;
  }

  fill(rule, values) {
    this.change({ values: { ...this.now.values, [rule]: values } }, { isStep: false });
  }

  remove(id) {
    this.change({ sheets: without(this.now.sheets, id) });
  }
  clear() {
    this.change(EMPTY);
  }
  abandon() {
    this.stop();
    this.change({ pause: null });
  }

  /** Asks Python, and makes its reply the next step. Resolves to that reply, if it worked. */
  async act(route, body, where = "play", isStep = true) {
    if (this.working.value) return null;
    const controller = (this.working.value = new AbortController());
    const { sheets, pause } = this.now;
    const { byHabit } = this.settings.value;
    const reply = await ask(`play/${route}`, { ...source.value, sheets, pause, byHabit, ...body }, controller.signal);
    if (!reply) return null;
    this.working.value = null;
    if (reply.problems) {
      this.failure.value = { where, problems: reply.problems };
      return null;
    }
    this.take(reply, isStep);
    return reply.unfinished ? this.act("answer", {}, where, false) : reply;
  }

  take({ sheets, files, rule, inputs, pause = null, entry }, isStep = true) {
    const changes = sheets ? { sheets } : {};
    if (rule) {
      const values = { ...own(this.now.values, rule), ...inputs };
      Object.assign(changes, { pause, values: { ...this.now.values, [rule]: values } });
    }
    batch(() => {
      if (entry) {
        const number = (this.entries.value.at(-1)?.number ?? 0) + 1;
        this.entries.value = latest([...this.entries.value, { ...entry, number }]);
        changes.logged = [...this.now.logged.filter((one) => one >= this.entries.value[0].number), number];
      }
      this.change(changes, { isStep, files });
    });
  }

  /** Back to what its file holds, or to how the game has it. */
  reset(id) {
    const known = this.fileOf(id);
    if (!known) return this.act("reset", { id }, `sheet:${id}`);
    const file = own(this.newer.value, known.key) ?? known;
    this.newer.value = without(this.newer.value, known.key);
    this.change(
      { sheets: { ...this.now.sheets, [id]: { ...this.now.sheets[id], text: file.text } } },
      { files: { [id]: file } },
    );
  }

  isUnsaved(id) {
    return !!this.fileOf(id) && this.fileOf(id).text !== this.now.sheets[id].text;
  }

  /** Writes sheets to the files given by their seats: all or none. The reply may have `problems`. */
  async save(keys, { isNew = false } = {}) {
    const files = Object.entries(keys).map(([id, key]) => {
      const version = isNew ? null : this.fileOf(id).version;
      return [id, { key, version, text: this.now.sheets[id].text }];
    });
    const by = (part) => Object.fromEntries(files.map(([, file]) => [file.key, file[part]]));
    const reply = await saveFiles(by("text"), by("version"));
    if (reply.problems) return reply;
    const saved = files.map(([id, file]) => [id, { ...file, version: reply.versions[file.key] }]);
    this.state.value = { ...this.state.value, files: { ...this.state.value.files, ...Object.fromEntries(saved) } };
    return reply;
  }
}
