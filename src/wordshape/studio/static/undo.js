// Making changes, and taking them back in order. The server answers each change with the edit that undoes it.

import { $, complain, guarded, toast, write } from "./dom.js";
import { call, nameOf, refresh, wordOf } from "./store.js";

const steps = [];
let queue = Promise.resolve();

const isEmpty = ({ words, takes, pause_s }) => pause_s == null && !Object.keys(words).length && !Object.keys(takes).length;

/** After every change that was asked for before it. */
export function inTurn(work) {
  const done = queue.then(work);
  queue = done.catch(() => {});
  return done;
}

function draw() {
  $("#last-change").hidden = !steps.length;
  write($("#last-change span"), steps.at(-1)?.text ?? "");
}

/** One thing to undo. `onPassed` hears when it is no longer the last. */
class Step {
  back = { words: {}, takes: {}, holding: {} };

  constructor(stop) {
    this.stop = stop;
  }

  note(describe, { words = {}, takes = {}, holding = {}, pause_s }) {
    this.back.pause_s ??= pause_s;
    Object.assign(this.back.words, words);
    Object.assign(this.back.takes, takes);
    Object.assign(this.back.holding, holding);
    this.describe = describe;
    if (!steps.includes(this) && !isEmpty(this.back)) {
      steps.at(-1)?.onPassed?.();
      steps.push(this);
    }
    draw();
  }

  get text() {
    return this.describe(Object.keys(this.back.takes).length);
  }
}

/** Takes that keep coming until `stop` resolves. They are one step, or a new one after any other change. */
export class Series {
  steps = [];

  constructor(describe, stop) {
    Object.assign(this, { describe, stop });
  }

  note(back) {
    if (!Object.keys(back.takes).length) return;
    if (!steps.length || this.steps.at(-1) !== steps.at(-1)) this.steps.push(new Step(this.stop));
    this.steps.at(-1).note(this.describe, back);
  }
}

/** These takes no longer exist, even in the trash. */
export function forget(takes) {
  for (const step of [...steps]) {
    for (const take of takes) delete step.back.takes[take];
    if (isEmpty(step.back)) steps.splice(steps.indexOf(step), 1);
  }
  draw();
}

/** Make a call that answers with its `undo`. */
export const change = (text, ...request) =>
  inTurn(async () => {
    const reply = await call(...request).catch(async (error) => {
      await refresh().catch(() => {});
      throw error;
    });
    new Step().note(() => text, reply.undo);
    await refresh();
    return reply;
  });

export const edit = (text, values) => change(text, "POST", "edits", {}, values);

export const undo = (chosen) =>
  inTurn(async () => {
    const step = chosen ?? steps.at(-1);
    if (!steps.includes(step)) return;
    await step.stop?.();
    try {
      await call("POST", "edits", {}, step.back);
      toast(`Undone: ${step.text}`);
    } catch (error) {
      if (error.status !== 400) throw error; // the disk or the studio may be back later
      complain(`That could not be undone. ${error.message}`);
    }
    step.undone = true;
    step.onPassed?.();
    if (steps.includes(step)) steps.splice(steps.indexOf(step), 1);
    draw();
    await refresh();
    const spared = Object.keys(step.back.holding).map(wordOf).filter(Boolean).map(nameOf);
    if (spared.length && $("#problem").hidden) complain(`“${spared.join("”, “")}” was kept, for the takes that were added elsewhere.`, false);
  });

$("#undo").onclick = guarded(() => undo());
document.addEventListener(
  "keydown",
  guarded(async (event) => {
    if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.target.matches("input")) return;
    event.preventDefault();
    await undo();
  }),
);
