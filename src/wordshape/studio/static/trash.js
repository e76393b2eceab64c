// What was deleted, and bringing it back.

import { $, count, guarded, iconButton, keep, make, write } from "./dom.js";
import { playing } from "./player.js";
import { nameOf, onChange, store } from "./store.js";
import { edit } from "./undo.js";

function row(key, title, detail, take, values) {
  const restore = guarded(() => edit(`Restored ${title}.`, values));
  return make(
    "div",
    { class: "row" },
    iconButton(`Play ${title}`, "play", `hear ${key}`, playing("takes", { id: take?.id }), { disabled: !take }),
    make("span", {}, make("bdi", {}, title), make("small", {}, detail)),
    make("button", { "aria-label": `Restore ${title}`, "data-key": `restore ${key}`, onclick: restore }, "Restore"),
  );
}

const taughtBy = ({ takes }) => (takes.length ? count(takes.length, "take") : "its spelling");

function draw() {
  const words = store.removed.filter(({ takes, language }) => takes.length || language);
  const takes = [...store.words, ...store.removed].flatMap((word) => word.deleted.map((take) => ({ word, take })));
  $("#trash").hidden = !words.length && !takes.length;
  write($("#trash summary"), `Trash (${words.length + takes.length})`);
  if (!$("#trash").open) return;
  const back = (word) => (word.removed ? { [word.id]: { removed: false } } : {});
  keep($("#trash div"), [words, takes.map(({ word, take }) => [word.name, word.removed, take])], () => [
    words.map((word) => row(word.id, `the word ${word.name}`, taughtBy(word), word.takes[0], { words: back(word) })),
    takes.map(({ word, take }) =>
      row(take.id, `a take of ${nameOf(word)}`, take.speaker, take, { words: back(word), takes: { [take.id]: { deleted: false } } }),
    ),
  ]);
}

$("#trash").ontoggle = draw;
onChange(draw);
