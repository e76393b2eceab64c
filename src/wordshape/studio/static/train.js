// The Train button and its progress.

import { $, count, guarded } from "./dom.js";
import { stopMicrophone } from "./microphone.js";
import { UNKNOWN, call, onChange, refresh, store } from "./store.js";

const NO_DOWNLOAD =
  "The speech encoder (33 MB, needed once) could not be downloaded. Connect to the internet and press Train again, or go on without it: that works offline, but understands other voices less well.";

let watching = false;

const taught = () => store.words.filter(({ word, takes }) => word !== UNKNOWN && takes.length).length;

function summary() {
  const { model, training } = store;
  if (training.state === "running") return `${training.stage}…`;
  if (!taught()) return "Record or add some takes first.";
  if (!model) return training.state === "failed" ? "" : `Ready to learn ${count(taught(), "word")}.`;
  if (!model.current) return "The takes have changed. Train again to use them.";
  const general = model.notes.filter((note) => !note.words.length).map((note) => note.text);
  const flagged = model.notes.length > general.length ? "See the notes beside your words." : "";
  return [`Trained on ${count(model.words.length, "word")}.`, model.summary, flagged, ...general].join(" ");
}

function draw() {
  const { state, share, error, download } = store.training;
  $("#train").textContent = state === "running" ? "Training…" : store.model ? "Train again" : "Train";
  $("#train").setAttribute("aria-disabled", state === "running" || !taught());
  $("#train").classList.toggle("main", !store.model?.current);
  $("#progress").hidden = state !== "running";
  if (share) $("#progress").value = share;
  else $("#progress").removeAttribute("value");
  if ($("#training").textContent !== summary()) $("#training").textContent = summary();
  $("#training-failed").hidden = state !== "failed";
  $("#training-failed > p").textContent = download ? NO_DOWNLOAD : error;
  $("#training-failed details p").textContent = error;
  $("#train-plain").hidden = $("#training-failed details").hidden = !download;
  if (state === "running" && !watching) watch();
}

const watch = guarded(async () => {
  watching = true;
  try {
    while (store.training.state === "running") {
      await new Promise((resolve) => setTimeout(resolve, 120));
      const training = await call("GET", "training");
      if (training.state === "running") store.training = training;
      else await refresh();
      draw();
    }
  } finally {
    watching = false;
  }
});

async function train(query) {
  if (store.training.state === "running" || !taught()) return;
  if (store.microphone?.startsWith("record")) await stopMicrophone();
  await call("POST", "training", query);
  await refresh();
}

$("#train").onclick = guarded(() => train({}));
$("#train-plain").onclick = guarded(() => train({ frontend: "mfcc" }));
onChange(draw);
