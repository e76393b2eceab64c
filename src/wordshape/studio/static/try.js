// Trying the model, correcting it, and taking it away.

import { $, chooseFiles, complain, fill, guarded, icon, make, toast } from "./dom.js";
import { toggleMicrophone } from "./microphone.js";
import { drawShapes } from "./shape.js";
import { UNKNOWN, call, change, nameOf, onChange, speaker, store } from "./store.js";

const BUTTONS = 8;
let result = null;

const percent = (confidence) => `${Math.min(99, Math.round(100 * confidence))}%`;
const sensitivity = () => Number($("#sensitivity").value);

function show(heard) {
  result = heard;
  drawVerdict();
  drawDetails();
}

function drawVerdict() {
  if (!result) return fill($("#verdict"), make("p", { class: "hint" }, store.microphone === "listen" ? "Say one of your words." : ""));
  const { best, confidence } = result;
  const accepted = best !== null && confidence >= 1 - sensitivity() - 1e-9;
  const title = accepted ? best : best === null ? "No speech heard" : "Not one of my words";
  const remark = accepted ? [`${percent(confidence)} sure`] : best === null ? [] : ["The closest is ", make("bdi", {}, best)];
  fill($("#verdict"), make("strong", { class: !accepted && "unknown", dir: "auto" }, title), make("p", { class: "hint" }, remark));
}

function ranking(entries) {
  const rows = entries.slice(0, 3).flatMap(({ word, confidence }) => {
    const bar = make("i");
    bar.style.width = percent(confidence);
    return [make("bdi", {}, word), make("div", { class: "bar" }, bar), make("span", {}, percent(confidence))];
  });
  return make("div", { class: "ranking" }, rows);
}

function corrections(ranked) {
  const heard = result;
  const fileUnder = guarded(async (word) => {
    const { id } = await change("POST", "corrections", { sound: heard.sound, word, speaker: speaker() });
    heard.filed = word;
    drawDetails();
    $("#listen").focus();
    toast(`Filed under ${nameOf(word)}. Train again to use it.`, async () => {
      await change("DELETE", "takes", { id });
      heard.filed = null;
      drawDetails();
    });
  });
  if (heard.filed) return make("p", { class: "hint" }, "Filed under ", make("bdi", {}, nameOf(heard.filed)), ".");
  const all = store.words.map(({ word }) => word).filter((word) => word !== UNKNOWN);
  const words = [...new Set([...ranked.map(({ word }) => word).filter((word) => all.includes(word)), ...all])];
  const button = (word) =>
    make("button", { "aria-label": `File under ${nameOf(word)}`, "data-key": `file ${word}`, onclick: () => fileUnder(word) }, nameOf(word));
  const rest = make(
    "select",
    { "aria-label": "File under another word", onchange: ({ target }) => fileUnder(target.value) },
    make("option", { disabled: true, selected: true }, "Another word…"),
    words.slice(BUTTONS).map((word) => make("option", { value: word }, word)),
  );
  return [
    make("h3", {}, "Wrong? File it under"),
    make("div", { class: "choices" }, words.slice(0, BUTTONS).map(button), words.length > BUTTONS && rest, button(UNKNOWN)),
  ];
}

function drawDetails() {
  if (!result?.best) return fill($("#details"));
  const ranked = [{ word: result.best, confidence: result.confidence }, ...result.alternatives];
  fill($("#details"), ranking(ranked), corrections(ranked), result.shapes && drawShapes(result.shapes, result.best));
}

function drawUsage() {
  const changed = sensitivity() !== 0.5;
  $("#command").textContent = `wordshape listen my-words.wordshape${changed ? ` --sensitivity ${sensitivity()}` : ""}`;
  $("#python").textContent = [
    "from wordshape import Recognizer",
    `model = Recognizer.load("my-words.wordshape")`,
    ...(changed ? [`model.sensitivity = ${sensitivity()}`] : []),
    `print(model.recognize("clip.wav").word)`,
  ].join("\n");
}

function draw() {
  const listening = store.microphone === "listen";
  $("#try").hidden = $("#take").hidden = !store.model;
  $("#try-locked").hidden = $("#take-locked").hidden = Boolean(store.model);
  $("#level").hidden = !listening;
  $("#listen").classList.toggle("live", listening);
  fill($("#listen"), icon(listening ? "stop" : "mic"), listening ? "Stop listening" : "Listen");
  if (!result) drawVerdict();
  drawDetails();
  drawUsage();
}

$("#listen").onclick = guarded(() => toggleMicrophone("listen", "listen", {}, show));
$("#try-file").onclick = guarded(async () => {
  const [file] = await chooseFiles({});
  complain("");
  show(await call("POST", "try", {}, file));
});
$("#sensitivity").oninput = () => {
  drawVerdict();
  drawUsage();
};
onChange(draw);
