// Moving takes to another word or speaker.

import { $, count, fill, focus, guarded, make, write } from "./dom.js";
import { nameOf, store, wordOf } from "./store.js";
import { edit } from "./undo.js";

export const wordOptions = (words) => words.map((word) => make("option", { value: word.id }, nameOf(word)));

export function askWhereTo(word, take, name) {
  const alike = word.takes.filter(({ speaker }) => speaker === take.speaker);
  write($("#move h3"), `Move ${name}`);
  fill($("#move-word"), wordOptions(store.words));
  $("#move-word").value = word.id;
  $("#move-speaker").value = take.speaker;
  $("#move-all").checked = false;
  $("#move-all").parentElement.hidden = alike.length < 2;
  write($("#move-all + span"), `All ${alike.length} takes of ${nameOf(word)} ${take.speaker ? `by ${take.speaker}` : "with no speaker"}`);
  $("#move form").onsubmit = guarded(async (event) => {
    event.preventDefault();
    $("#move").close();
    const place = { word: $("#move-word").value, speaker: $("#move-speaker").value };
    const takes = $("#move-all").checked ? alike : [take];
    const where = [wordOf(place.word) && nameOf(wordOf(place.word)), place.speaker.trim()].filter(Boolean).join(", by ");
    await edit(`Moved ${count(takes.length, "take")} to ${where}.`, { takes: Object.fromEntries(takes.map(({ id }) => [id, place])) });
    focus(`move ${take.id}`) || focus(`record ${word.id}`);
  });
  $("#move").showModal();
}

$("#move-cancel").onclick = () => $("#move").close();
