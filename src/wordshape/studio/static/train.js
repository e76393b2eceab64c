// The Train button and its progress.

import { $, count, guarded, write } from "./dom.js";
import { stopMicrophone } from "./microphone.js";
import { UNKNOWN, call, onChange, refresh, store } from "./store.js";
import { edit, inTurn } from "./undo.js";

const NO_DOWNLOAD =
  "The speech encoder (33 MB, needed once) could not be downloaded. Connect to the internet and press Train again, or go on without it: that works offline, but understands other voices less well.";
const SLOW_DOWNLOAD =
  "It is downloading the speech encoder (33 MB, needed once). You can go on without it, but it will understand other voices less well.";
const PATIENCE_MS = 3000;

let waitingSince = null;
let shownPause = null;

const taught = () => store.words.filter(({ id, takes, language }) => id !== UNKNOWN && (takes.length || language)).length;

function summary() {
  const { model, training } = store;
  if (training.state === "running") return `${training.stage}…`;
  if (training.state === "interrupted") return "The studio was stopped during training. Train again.";
  if (!taught()) return "Teach it a word first.";
  if (!model) return training.state === "failed" ? "" : `Ready to learn ${count(taught(), "word")}.`;
  if (!model.current) return "There are changes. Train again to use them.";
  const notes = model.notes.filter((note) => note.kind !== "spotting");
  const general = notes.filter((note) => !note.words.length).map((note) => note.text);
  const flagged = notes.length > general.length ? "See the notes beside your words." : "";
  return [`Trained on ${count(model.words.length, "word")}.`, model.summary, flagged, ...general.slice(0, 3)].join(" ");
}

/** What anyone who tries or takes the model should know about it. */
function caveats({ current, frontend }) {
  const outdated = !current && "This model is out of date: train again to use your changes.";
  const weaker = frontend === "mfcc" && "This model was trained without the speech encoder, so it understands other voices less well.";
  return [outdated, weaker].filter(Boolean).join(" ");
}

function draw() {
  const { state, share, error, download } = store.training;
  write($("#train"), state === "running" ? "Training…" : store.model ? "Train again" : "Train");
  $("#train").setAttribute("aria-disabled", state === "running" || !taught());
  for (const node of document.querySelectorAll(".caveats")) write(node, store.model ? caveats(store.model) : "");
  $("#train").classList.toggle("main", !store.model?.current);
  if (store.pause_s !== shownPause) $("#pause").value = (shownPause = store.pause_s) || "";
  $("#pause").placeholder = store.model?.current ? `auto: ${store.model.pause_s}` : "auto";
  $("#progress").hidden = state !== "running";
  if (share) $("#progress").value = share;
  else $("#progress").removeAttribute("value");
  write($("#training"), summary());
  waitingSince = state === "running" && download ? (waitingSince ?? Date.now()) : null;
  const slow = waitingSince !== null && Date.now() - waitingSince > PATIENCE_MS;
  $("#training-trouble").hidden = state !== "failed" && !slow;
  $("#training-trouble").classList.toggle("bad", !slow);
  write($("#training-trouble > p"), slow ? SLOW_DOWNLOAD : download ? NO_DOWNLOAD : (error ?? ""));
  write($("#training-trouble details p"), error ?? "");
  $("#train-plain").hidden = !download;
  $("#training-trouble details").hidden = !download || slow;
}

async function train(query) {
  if (!taught()) return;
  if (store.microphone?.startsWith("record")) await stopMicrophone();
  await inTurn(() => call("POST", "training", query));
  await refresh();
}

$("#pause").onchange = guarded(async ({ target }) => {
  const pause_s = Number(target.value);
  try {
    await edit(pause_s ? `Set the pause to ${pause_s} s.` : "Left the pause to training.", { pause_s });
  } finally {
    target.value = store.pause_s || "";
  }
});
$("#train").onclick = guarded(() => train({}));
$("#train-plain").onclick = guarded(() => train({ frontend: "mfcc" }));
onChange(draw);
