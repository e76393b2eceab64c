// The list of words.

import { Card } from "./card.js";
import { $, arrange, chooseFiles, complain, focus, guarded, keep, make, write } from "./dom.js";
import { isRecording } from "./record.js";
import { onChange, store } from "./store.js";
import { change } from "./undo.js";
import { acceptDrops, upload } from "./uploads.js";

const FEW_WORDS = 7; // with more than these, or with more takes, a word starts closed
const FEW_TAKES = 120;
const MOST_WARNINGS = 4;
const cards = new Map();

const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

function draw() {
  const { words, warnings } = store;
  const takes = words.flatMap((word) => word.takes);
  const started = words.length > 1 || takes.length > 0;
  const few = words.length <= FEW_WORDS && takes.length <= FEW_TAKES;
  $("#empty").hidden = started;
  $("#search").hidden = few && !$("#search").value;
  $("#where").hidden = false;
  write($("#folder"), store.folder);
  const sought = folded($("#search").value.trim());
  const matches = (text) => folded(text).includes(sought);
  const nodes = (started ? words : []).flatMap((word) => {
    if (!cards.has(word.id)) cards.set(word.id, new Card(word, few));
    const named = matches(word.name) || isRecording(word.id);
    if (!named && !word.takes.some(({ speaker }) => matches(speaker))) return [];
    cards.get(word.id).draw(word, named ? null : matches);
    return [cards.get(word.id).node];
  });
  arrange($("#words"), nodes);
  $("#no-match").hidden = !started || nodes.length > 0;
  const speakers = [...new Set(takes.map((take) => take.speaker))];
  keep($("#speakers"), speakers, () => speakers.map((value) => value && make("option", { value })));
  const more = warnings.length > MOST_WARNINGS ? [`…and ${warnings.length - MOST_WARNINGS} more.`] : [];
  $("#warnings").hidden = !warnings.length;
  write($("#warnings p"), [...warnings.slice(0, MOST_WARNINGS), ...more].join("\n"));
}

$("#new-word").onsubmit = guarded(async (event) => {
  event.preventDefault();
  const name = $("#word").value;
  $("#search").value = "";
  const { word } = await change(`Added ${name.trim()}.`, "POST", "words", { name });
  complain("");
  $("#word").value = "";
  cards.get(word)?.show(true);
  focus(`record ${word}`)?.closest("article").scrollIntoView({ block: "nearest" });
});
$("#search").oninput = draw;
$("#choose-folder").onclick = guarded(async () => {
  const files = await chooseFiles({ webkitdirectory: true });
  await upload(files.map((file) => ({ file, path: file.webkitRelativePath })), { chosen: true });
});
acceptDrops(document.documentElement, undefined, $("#teach"));
onChange(draw);
