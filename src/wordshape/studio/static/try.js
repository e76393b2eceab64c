// Trying the model, and correcting it.

import { $, chooseFiles, guarded, icon, iconButton, keep, make, toast, write } from "./dom.js";
import { stopMicrophone, toggleMicrophone } from "./microphone.js";
import { wordOptions } from "./move.js";
import { play } from "./player.js";
import { followSpeakers, speaker } from "./record.js";
import { drawShapes } from "./shape.js";
import { add, filedUnder, isAccepted, isAiming, isStale, sensitivity, tried, tryAgain } from "./sounds.js";
import { UNKNOWN, call, nameOf, onChange, redraw, remember, store, wordOf } from "./store.js";
import { change } from "./undo.js";

let lastListed = 0;

const BUTTONS = 6;
const PROMPTS = {
  word: "Say one of your words.",
  wake: "Talk as usual, and say the wake word now and then.",
  sequence: "Say several of your words, with or without pauses.",
};

const percent = (confidence) => `${Math.min(99, Math.round(100 * confidence))}%`;
const mode = () => $("#mode").value;
const isWanted = ({ mode, best }) => mode !== "wake" || best === null || [best, ""].includes($("#wake").value);

function title(sound) {
  if (isStale(sound)) return "Trying the new model…";
  if (isAccepted(sound)) return sound.best;
  if (sound.mode === "wake") return sound.best === null ? "No wake word heard" : "A near miss";
  if (sound.best === null) return "No speech heard";
  return sound.words ? "Not all my words" : "Not one of my words";
}

function verdict(sound) {
  if (!sound) return [make("p", { class: "hint" }, store.microphone === "listen" ? PROMPTS[mode()] : "")];
  const answered = !isStale(sound) && sound.best !== null;
  const accepted = answered && isAccepted(sound);
  const remark = accepted ? `${percent(sound.confidence)} sure` : answered && ["The closest is ", make("bdi", {}, sound.best)];
  return [make("strong", { class: !accepted && "unknown", dir: "auto" }, title(sound)), make("p", { class: "hint" }, remark)];
}

function ranking(entries) {
  const rows = entries.flatMap(({ word, confidence }) => {
    const bar = make("i");
    bar.style.width = percent(confidence);
    return [make("bdi", {}, word), make("div", { class: "bar" }, bar), make("span", {}, percent(confidence))];
  });
  return make("div", { class: "ranking" }, rows);
}

async function fileUnder(sound, word) {
  const query = { word: word.id, speaker: sound.speaker, whole: true };
  const where = [nameOf(word), sound.speaker.trim()].filter(Boolean).join(", by ");
  const { takes } = await change(`Filed a sound under ${where}.`, "POST", "takes", query, sound.audio);
  if (takes.length) [sound.take] = takes;
  else toast(`${nameOf(word)} has that sound already.`);
  redraw();
  $("#listen").focus({ preventScroll: true });
}

function corrections(sound, ranked) {
  const filed = filedUnder(sound);
  if (filed) return [make("p", { class: "hint" }, "Filed under ", make("bdi", {}, nameOf(filed)), ". Train again to use it.")];
  const all = sound.words?.length > 1 ? [] : store.words.filter(({ id }) => id !== UNKNOWN); // a row is no take of one word
  const words = [...new Set([...ranked.flatMap(({ word }) => all.filter(({ name }) => name === word)), ...all])];
  const button = (word) =>
    make(
      "button",
      { "aria-label": `File under ${nameOf(word)}`, "data-key": `file ${word.id}`, onclick: guarded(() => fileUnder(sound, word)) },
      nameOf(word),
    );
  const confirm = make("button", { disabled: true, onclick: guarded(() => fileUnder(sound, wordOf(rest.value))) }, "File it");
  const rest = make(
    "select",
    { "aria-label": "File under another word", onchange: () => (confirm.disabled = false) },
    make("option", { disabled: true, selected: true }, "Another word…"),
    wordOptions(all),
  );
  return [
    make("h3", {}, all.length ? "Wrong? File it under" : "None of your words? File it under"),
    make("div", { class: "choices" }, words.slice(0, BUTTONS).map(button), button(wordOf(UNKNOWN))),
    words.length > BUTTONS && make("div", { class: "choices" }, rest, confirm),
  ];
}

function historyRow(sound) {
  const { number, audio } = sound;
  const filed = filedUnder(sound);
  const fired = !isStale(sound) && isAccepted(sound);
  const show = () => {
    tried.shown = sound;
    redraw();
  };
  const dismiss = guarded(() => fileUnder(sound, wordOf(UNKNOWN)));
  return make(
    "div",
    { class: "row", "aria-current": sound === tried.shown },
    iconButton(`Play sound ${number}`, "play", `replay ${number}`, ({ currentTarget }) => play(currentTarget, audio)),
    make(
      "button",
      { class: `answer${fired ? "" : " unknown"}`, "data-key": `show ${number}`, onclick: show },
      make("bdi", {}, title(sound)),
      make("small", {}, filed ? `filed under ${nameOf(filed)}` : fired && percent(sound.confidence)),
    ),
    sound.mode === "wake" && fired && !filed && make("button", { "data-key": `false ${number}`, onclick: dismiss }, "False alarm"),
  );
}

function drawAnswers() {
  const { sounds, shown } = tried;
  const facts = (sound) => sound && [sound.number, sound.model, title(sound), filedUnder(sound)?.name];
  const answered = shown && !isStale(shown) && shown.best !== null;
  const ranked = answered ? [{ word: shown.best, confidence: shown.confidence }, ...shown.alternatives] : [];
  const names = store.words.map(({ id, name }) => [id, name]);
  keep($("#verdict"), [facts(shown), !shown && [store.microphone, mode()]], () => verdict(shown));
  keep($("#ranking"), ranked, () => [answered && ranking(shown.words ?? ranked.slice(0, 3))]);
  keep($("#corrections"), [shown?.number, ranked, names, shown && filedUnder(shown)?.id], () =>
    answered || (shown?.mode === "wake" && shown.voiced) ? corrections(shown, ranked) : [],
  );
  keep($("#shapes"), facts(shown), () => [answered && shown.shapes && drawShapes(shown.shapes, shown.best)]);
  const held = isAiming() ? sounds.filter(({ number }) => number <= lastListed) : sounds;
  lastListed = held.at(-1)?.number ?? 0;
  keep($("#history"), [held.map(facts), shown?.number], () => [held.length > 0 && make("h3", {}, "Heard lately"), held.map(historyRow).reverse()]);
}

function drawWake() {
  const { words, notes } = store.model;
  keep($("#wake"), words, () => [make("option", { value: "" }, "Any of the words"), words.map((word) => make("option", { value: word }, word))]);
  const chosen = localStorage.getItem(`wake ${store.folder}`);
  $("#wake").value = words.includes(chosen) ? chosen : "";
  $("#wake-choice").hidden = mode() !== "wake";
  const concerns = (note) => !$("#wake").value || note.words.some((id) => wordOf(id)?.name === $("#wake").value);
  write($("#wake-advice"), notes.filter((note) => note.kind === "spotting" && concerns(note)).map((note) => note.text).join(" "));
}

function draw() {
  const listening = store.microphone === "listen";
  $("#try").hidden = !store.model;
  $("#try-locked").hidden = Boolean(store.model);
  if (!store.model) return;
  $("#level").hidden = !listening;
  $("#listen").classList.toggle("live", listening);
  keep($("#listen"), listening, () => [icon(listening ? "stop" : "mic"), listening ? "Stop listening" : "Listen"]);
  write($("#sensitivity-value"), sensitivity().toFixed(2));
  drawWake();
  drawAnswers();
  tryAgain();
}

function listen() {
  let speakerAt;
  const query = () => ((speakerAt = followSpeakers()), { mode: mode() });
  return toggleMicrophone("listen", "listen", query, (answer) => isWanted(answer) && add({ ...answer, speaker: speakerAt(answer.start ?? Infinity) }));
}

$("#listen").onclick = guarded(listen);
$("#try-file").onclick = guarded(async () => {
  const [file] = await chooseFiles({});
  tried.shown = null;
  redraw();
  const who = speaker();
  const answers = await call("POST", "try", { mode: mode() }, file);
  const wanted = answers.filter(isWanted);
  for (const answer of wanted) add({ ...answer, speaker: who }, !tried.shown);
  if (!wanted.length) toast("No wake word heard.");
});
$("#mode").onchange = guarded(async () => {
  const listening = store.microphone === "listen";
  if (listening) await stopMicrophone();
  tried.shown = null;
  redraw();
  if (listening) await listen();
});
$("#wake").onchange = () => {
  localStorage.setItem(`wake ${store.folder}`, $("#wake").value);
  redraw();
};
$("#sensitivity").oninput = redraw;
remember($("#mode"));
remember($("#sensitivity"));
onChange(draw);
