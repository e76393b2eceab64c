// Making changes, and taking them back in order. The server answers each change with the edit that undoes it.

import { $, complain, guarded, toast, write } from "./dom.js";
import { call, refresh } from "./store.js";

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

/** One thing to undo. It may grow, as an upload does, until `stop` resolves. `onPassed` hears when it is no longer the last. */
export class Step {
  back = { words: {}, takes: {} };

  constructor(stop) {
    this.stop = stop;
  }

  note(text, { words = {}, takes = {}, pause_s } = {}) {
    this.back.pause_s ??= pause_s;
    Object.assign(this.back.words, words);
    Object.assign(this.back.takes, takes);
    this.text = text;
    if (!steps.includes(this) && !isEmpty(this.back) && !this.undone) {
      steps.at(-1)?.onPassed?.();
      steps.push(this);
    }
    draw();
  }
}

/** Make a call that answers with its `undo`. */
export const change = (text, ...request) =>
  inTurn(async () => {
    const reply = await call(...request).catch(async (error) => {
      await refresh().catch(() => {});
      throw error;
    });
    new Step().note(text, reply.undo);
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
    steps.splice(steps.indexOf(step), 1);
    draw();
    await refresh();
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
