// Recording takes, and who is speaking.

import { $, count, guarded } from "./dom.js";
import { secondsSent, stopMicrophone, toggleMicrophone } from "./microphone.js";
import { call, nameOf, refresh, remember, store, wordOf } from "./store.js";
import { Series, forget } from "./undo.js";

const TYPING_MS = 2000;
let recording = null;
let turns = [];
let typedAt = 0;
let told = Promise.resolve();

export const speaker = () => $("#speaker").value;
export const isRecording = (id) => store.microphone === `record ${id}`;

/** Call as a stream starts. It gives who was named at each second of that stream. */
export function followSpeakers() {
  const own = (turns = [{ from_s: 0, speaker: speaker() }]);
  return (seconds) => own.findLast(({ from_s }) => from_s <= seconds).speaker;
}

export function record(id) {
  const name = nameOf(wordOf(id));
  const series = new Series((n) => `Recorded ${count(n, "take")} of ${name}.`, () => isRecording(id) && stopMicrophone());
  const query = () => ({ word: id, speaker: followSpeakers()(0), recording: (recording = crypto.randomUUID()) });
  return toggleMicrophone(`record ${id}`, "record", query, async ({ added, replaced }) => {
    series.note({ takes: Object.fromEntries(added.map((take) => [take, { deleted: true }])) });
    forget(replaced);
    await refresh();
  });
}

remember($("#speaker"));
$("#speaker").onchange = () => (typedAt = 0);
// A name counts from its first letter, so that a word said while it is being typed does not get half of it.
$("#speaker").oninput = () => {
  const [last, name] = [turns.at(-1), speaker()];
  const goesOn = last && Date.now() - typedAt < TYPING_MS && (name.startsWith(last.speaker) || last.speaker.startsWith(name));
  const turn = { from_s: goesOn ? last.from_s : secondsSent(), speaker: name };
  turns.push(turn);
  typedAt = Date.now();
  const query = { recording, ...turn };
  if (store.microphone?.startsWith("record")) told = told.then(guarded(() => call("PUT", "speaker", query)));
};
