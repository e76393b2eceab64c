// One word and its takes. A card lasts as long as its word, whatever that is called.

import { chooseFiles, count, focus, guarded, icon, iconButton, keep, make, write } from "./dom.js";
import { stopMicrophone } from "./microphone.js";
import { askWhereTo } from "./move.js";
import { playing } from "./player.js";
import { isRecording, record } from "./record.js";
import { Spelling } from "./spelling.js";
import { UNKNOWN, call, nameOf, redraw, store } from "./store.js";
import { edit } from "./undo.js";
import { acceptDrops, upload } from "./uploads.js";

const SHOWN = 10; // of each speaker's latest takes
const waveforms = new Map();

const fetchWaveforms = guarded(async (takes) => {
  const wanted = takes.map(({ id }) => id).filter((id) => !waveforms.has(id));
  if (!wanted.length) return;
  for (const id of wanted) waveforms.set(id, null);
  const found = await call("POST", "waveforms", {}, wanted).catch((error) => {
    for (const id of wanted) waveforms.delete(id);
    throw error;
  });
  for (const [id, waveform] of Object.entries(found)) waveforms.set(id, waveform);
  redraw();
});

export class Card {
  all = false;

  constructor(word, open) {
    const { id } = (this.word = word);
    this.open = open;
    this.toggle = iconButton("", "chevron", `open ${id}`, () => this.show(!this.open));
    this.name =
      id === UNKNOWN
        ? make("h3", { class: "name" }, "Other sounds, to ignore")
        : make("input", { class: "name", "data-key": `name ${id}`, onchange: guarded(() => this.rename()) });
    this.tally = make("span", { class: "tally" });
    this.record = make("button", { "data-key": `record ${id}`, onclick: guarded(() => (this.show(true), record(id))) });
    this.files = make("button", { onclick: guarded(() => this.addFiles()) }, icon("upload"), "Files");
    this.bin = id !== UNKNOWN && iconButton("", "bin", `remove ${id}`, () => this.remove());
    this.meter = make("meter", { "aria-label": "Microphone level" });
    this.body = make("div");
    this.spelling = new Spelling();
    const row = make("div", { class: "row" }, this.toggle, this.name, this.tally, this.record, this.files, this.bin);
    this.node = acceptDrops(make("article", { class: "card word" }, row, this.meter, this.body, this.spelling.node), id);
  }

  show(open) {
    this.open = open;
    redraw();
  }

  async rename() {
    const { id, name } = this.word;
    this.renaming = true;
    try {
      await edit(`Renamed ${name} to ${this.name.value.trim()}.`, { words: { [id]: { name: this.name.value } } });
    } finally {
      this.renaming = false;
      this.name.value = this.word.name;
    }
  }

  async addFiles() {
    const files = await chooseFiles({ multiple: true });
    this.show(true);
    await upload(files.map((file) => ({ file, path: file.name })), { word: this.word.id });
  }

  async remove() {
    const { id, name } = this.word;
    const next = this.node.nextElementSibling?.querySelector("[data-key]").dataset.key;
    if (isRecording(id)) await stopMicrophone();
    await edit(`Removed ${name}.`, { words: { [id]: { removed: true } } });
    focus(next);
  }

  /** With `speakers`, only their takes are shown. */
  draw(word, speakers) {
    const { id, takes } = word;
    const name = nameOf(word);
    const recording = isRecording(id);
    const notes = (store.model?.notes ?? []).filter(
      (note) => note.kind !== "spotting" && (note.take ? takes.some((take) => take.id === note.take) : note.words.includes(id)),
    );
    if (id !== UNKNOWN) {
      if (!this.renaming && (word.name !== this.word.name || document.activeElement !== this.name)) this.name.value = name;
      label(this.name, `Rename ${name}`);
      label(this.bin, `Remove ${name}`);
    }
    this.word = word;
    this.node.setAttribute("aria-label", name);
    this.node.classList.toggle("recording", recording);
    label(this.toggle, `Takes of ${name}`);
    this.toggle.setAttribute("aria-expanded", this.open);
    label(this.files, `Add files to ${name}`);
    label(this.record, `${recording ? "Stop" : "Record"} ${name}`);
    this.record.classList.toggle("live", recording);
    keep(this.record, recording, () => [icon(recording ? "stop" : "mic"), recording ? "Stop" : "Record"]);
    write(this.tally, [word.language && !takes.length ? "typed" : count(takes.length, "take"), notes.length && count(notes.length, "note")].filter(Boolean).join(", "));
    this.tally.classList.toggle("noted", notes.length > 0);
    this.meter.hidden = !recording;
    this.body.hidden = !this.open;
    this.spelling.draw(word, this.open && !recording);
    if (this.open) this.drawTakes(notes, recording, speakers);
  }

  drawTakes(notes, recording, speakers) {
    const { word } = this;
    const later = new Map();
    const takes = word.takes
      .map((take, i) => {
        const remark = waveforms.get(take.id)?.problem ?? notes.find((note) => note.take === take.id)?.text;
        return { ...take, number: i + 1, remark, ...waveforms.get(take.id) };
      })
      .filter(({ speaker }) => !speakers || speakers(speaker));
    const isLate = ({ speaker }) => later.set(speaker, (later.get(speaker) ?? 0) + 1).get(speaker) <= SHOWN;
    const shown = takes.toReversed().filter((take) => isLate(take) || this.all || take.remark).reverse();
    fetchWaveforms(shown);
    const showAll = () => {
      this.all = true;
      redraw();
    };
    const advice = hint(word, recording);
    keep(this.body, [word, shown, notes, advice], () => [
      make("ul", { class: "takes" }, shown.map((take, i) => takeItem(word, take, shown[i + 1] ?? shown[i - 1]))),
      shown.length < takes.length && make("button", { class: "link", onclick: showAll }, `Show all ${takes.length} takes`),
      advice && make("p", { class: "hint" }, advice),
      shown.map(({ remark, number }) => remark && make("p", { class: "notice" }, make("b", {}, `Take ${number}. `), remark)),
      notes.map((note) => !note.take && make("p", { class: "notice" }, note.text)),
    ]);
  }
}

function label(node, text) {
  node.setAttribute("aria-label", text);
  if (node.classList.contains("icon")) node.title = text;
}

function takeItem(word, take, neighbour) {
  const { id, speaker, seconds, peaks = [], number, remark } = take;
  const name = `take ${number} of ${nameOf(word)}`;
  const bars = peaks.map((peak, i) => `M${3 * i + 1.5} ${14 - peak / 8}v${peak / 4 + 0.1}`).join("");
  const length = seconds === undefined ? "" : `, ${seconds} seconds`;
  return make(
    "li",
    { class: remark && "flagged" },
    make(
      "button",
      {
        class: "play",
        "aria-label": `Play ${name}${length}${speaker && `, by ${speaker}`}`,
        "data-key": `play ${id}`,
        onclick: guarded(playing("takes", { id })),
      },
      make("svg", { viewBox: "0 0 84 28", "aria-hidden": true }, make("path", { d: bars })),
      make("span", {}, `${number} · `, make("bdi", {}, speaker || `${seconds ?? "…"} s`)),
    ),
    make(
      "div",
      {},
      iconButton(`Delete ${name}`, "cross", `delete ${id}`, () => edit(`Deleted ${name}.`, { takes: { [id]: { deleted: true } } }), {
        "data-next": neighbour ? `play ${neighbour.id}` : `record ${word.id}`,
      }),
      iconButton(`Move ${name}`, "arrow", `move ${id}`, () => askWhereTo(word, take, name)),
    ),
  );
}

function hint({ id, takes, language }, recording) {
  if (recording) return id === UNKNOWN ? "Listening. Say or do things that it should ignore." : "Listening. Say it, pause, and say it again.";
  if (id === UNKNOWN) return takes.length ? "" : "Optional: other words and noises that it mistakes for yours.";
  return takes.length < 3 && !language ? "Three takes are a good start, and more voices are better." : "";
}
