// Recording takes, and who is speaking.

import { $, count, guarded } from "./dom.js";
import { stopMicrophone, toggleMicrophone } from "./microphone.js";
import { call, nameOf, refresh, remember, store, wordOf } from "./store.js";
import { Step } from "./undo.js";

const TYPING_MS = 500;
let recording = null;
let typing;

export const speaker = () => $("#speaker").value;
export const isRecording = (id) => store.microphone === `record ${id}`;

export function record(id) {
  const step = new Step(() => isRecording(id) && stopMicrophone());
  const name = nameOf(wordOf(id));
  const query = () => ({ word: id, speaker: speaker(), recording: (recording = crypto.randomUUID()) });
  return toggleMicrophone(`record ${id}`, "record", query, async ({ added, replaced }) => {
    const { takes } = step.back;
    for (const take of replaced) delete takes[take];
    for (const take of added) takes[take] = { deleted: true };
    step.note(`Recorded ${count(Object.keys(takes).length, "take")} of ${name}.`);
    await refresh();
  });
}

const tell = guarded(() => store.microphone?.startsWith("record") && call("PUT", "speaker", { recording, speaker: speaker() }));

remember($("#speaker"));
$("#speaker").onchange = tell;
$("#speaker").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(tell, TYPING_MS);
};
