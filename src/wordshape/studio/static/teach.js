// The words and their takes.

import { $, chooseFiles, complain, count, fill, focus, guarded, icon, make, toast } from "./dom.js";
import { stopMicrophone, toggleMicrophone } from "./microphone.js";
import { UNKNOWN, address, change, nameOf, onChange, refresh, speaker, store } from "./store.js";
import { dropped, upload } from "./uploads.js";

const SHOWN = 24;
const expanded = new Set();
const cards = new Map();
const player = new Audio();

async function remove(what, query, text) {
  const { undo } = await change("DELETE", what, query);
  toast(text, () => change("POST", "undo", { token: undo }));
}

function play(button, id) {
  stopMicrophone();
  player.onended?.();
  player.src = address("takes", { id });
  player.onended = () => button.classList.remove("playing");
  button.classList.add("playing");
  player.play().catch(player.onended);
}

function takeItem(word, { id, speaker: who, seconds, peaks }, number, flagged) {
  const name = `take ${number} of ${nameOf(word)}`;
  const bars = peaks.map((peak, i) => `M${3 * i + 1.5} ${14 - peak / 8}v${peak / 4 + 0.1}`).join("");
  return make(
    "li",
    { class: flagged && "flagged" },
    make(
      "button",
      {
        class: "play",
        "aria-label": `Play ${name}, ${seconds} seconds${who ? `, by ${who}` : ""}`,
        "data-key": `play ${id}`,
        onclick: ({ currentTarget }) => play(currentTarget, id),
      },
      make("svg", { viewBox: "0 0 84 28", "aria-hidden": true }, make("path", { d: bars })),
      make("span", {}, `${number} · `, make("bdi", {}, who ?? `${seconds} s`)),
    ),
    make(
      "button",
      {
        class: "icon",
        "aria-label": `Delete ${name}`,
        "data-key": `delete ${id}`,
        "data-next": `record ${word}`,
        onclick: guarded(() => remove("takes", { id }, `Deleted ${name}.`)),
      },
      icon("cross"),
    ),
  );
}

function heading(word) {
  if (word === UNKNOWN) return make("h3", { class: "name" }, "Other sounds, to ignore");
  const rename = guarded(async ({ target }) => {
    const to = target.value;
    target.value = word;
    await stopMicrophone();
    const renamed = await change("PATCH", "words", { word, to });
    if (document.activeElement === document.body) focus(`name ${renamed.word}`);
  });
  return make("input", { class: "name", value: word, "aria-label": `Rename ${word}`, "data-key": `name ${word}`, onchange: rename });
}

function controls(word, recording) {
  const name = nameOf(word);
  const record = () =>
    toggleMicrophone(`record ${word}`, "record", { word, speaker: speaker() }, async () => {
      toast(`Recorded a take of ${name}.`);
      await refresh();
    });
  const addFiles = async () => upload((await chooseFiles({ multiple: true })).map((file) => ({ file, path: file.name })), word);
  const removeWord = async () => {
    await stopMicrophone();
    await remove("words", { word }, `Removed ${name}.`);
    $("#word").focus();
  };
  const verb = recording ? "Stop" : "Record";
  return [
    make(
      "button",
      { class: recording && "live", "aria-label": `${verb} ${name}`, "data-key": `record ${word}`, onclick: guarded(record) },
      icon(recording ? "stop" : "mic"),
      verb,
    ),
    make("button", { "aria-label": `Add files to ${name}`, "data-key": `files ${word}`, onclick: guarded(addFiles) }, icon("upload"), "Files"),
    word !== UNKNOWN && make("button", { class: "icon", "aria-label": `Remove ${name}`, onclick: guarded(removeWord) }, icon("bin")),
  ];
}

function hint(word, takes, recording) {
  if (recording) return word === UNKNOWN ? "Listening. Say or do things that it should ignore." : "Listening. Say it, pause, and say it again.";
  if (word === UNKNOWN) return takes.length ? "" : "Optional: other words and noises that it mistakes for yours.";
  return takes.length < 3 ? `${count(takes.length, "take")}. Three are a good start, and more voices are better.` : "";
}

function card({ word, takes }, notes, recording) {
  const remarks = takes.map((take) => take.problem ?? notes.find((note) => note.take === take.id)?.text);
  const items = takes.flatMap((take, i) =>
    expanded.has(word) || i >= takes.length - SHOWN || remarks[i] ? [takeItem(word, take, i + 1, remarks[i])] : [],
  );
  const showAll = () => {
    expanded.add(word);
    draw();
  };
  const advice = hint(word, takes, recording);
  const node = make(
    "article",
    { class: `card word${recording ? " recording" : ""}`, "aria-label": nameOf(word) },
    make("div", { class: "row" }, heading(word), controls(word, recording)),
    recording && make("meter", { "aria-label": "Microphone level" }),
    make("ul", { class: "takes" }, items),
    items.length < takes.length && make("button", { class: "link", onclick: showAll }, `Show all ${takes.length} takes`),
    advice && make("p", { class: "hint" }, advice),
    remarks.map((text, i) => text && make("p", { class: "notice" }, make("b", {}, `Take ${i + 1}. `), text)),
    notes.map((note) => !note.take && make("p", { class: "notice" }, note.text)),
  );
  return acceptDrops(node, word);
}

function acceptDrops(node, word, marked = node) {
  node.ondragover = (event) => {
    event.preventDefault();
    event.stopPropagation();
    marked.classList.add("target");
  };
  node.ondragleave = () => marked.classList.remove("target");
  node.ondrop = guarded(async (event) => {
    event.preventDefault();
    event.stopPropagation();
    marked.classList.remove("target");
    await upload(await dropped(event.dataTransfer), word);
  });
  return node;
}

function draw() {
  const started = store.words.length > 1 || store.words[0]?.takes.length > 0;
  $("#empty").hidden = started;
  $("#folder").textContent = store.folder;
  const nodes = (started ? store.words : []).map((entry) => {
    const notes = (store.model?.notes ?? []).filter((note) => note.words.includes(entry.word));
    const recording = store.microphone === `record ${entry.word}`;
    const state = JSON.stringify([entry, notes, recording, expanded.has(entry.word)]);
    if (cards.get(entry.word)?.state !== state) cards.set(entry.word, { state, node: card(entry, notes, recording) });
    return cards.get(entry.word).node;
  });
  // A card that has not changed stays where it is, so that a name being typed in it is not disturbed.
  const list = $("#words");
  const focused = list.contains(document.activeElement) ? document.activeElement : null;
  for (const old of [...list.children]) if (!nodes.includes(old)) old.remove();
  nodes.forEach((node, i) => list.children[i] === node || list.insertBefore(node, list.children[i] ?? null));
  if (focused && !focused.isConnected) focus(focused.dataset.key) || focus(focused.dataset.next);
  const speakers = new Set(store.words.flatMap(({ takes }) => takes.map((take) => take.speaker)));
  fill($("#speakers"), [...speakers].map((value) => value && make("option", { value })));
}

$("#new-word").onsubmit = guarded(async (event) => {
  event.preventDefault();
  const { word } = await change("POST", "words", { word: $("#word").value });
  complain("");
  $("#word").value = "";
  focus(`record ${word}`);
});
$("#speaker").onchange = () => store.microphone?.startsWith("record") && stopMicrophone();
$("#choose-folder").onclick = guarded(async () =>
  upload((await chooseFiles({ webkitdirectory: true })).map((file) => ({ file, path: file.webkitRelativePath }))),
);
acceptDrops(document.documentElement, undefined, $("#teach"));
onChange(draw);
