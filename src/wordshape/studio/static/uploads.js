// Files and folders, chosen or dropped.

import { $, Shown, complain, count, fill, guarded, make, write } from "./dom.js";
import { speaker } from "./record.js";
import { call, nameOf, refresh, store, wordOf } from "./store.js";
import { Series, undo } from "./undo.js";

const MOST_LINES = 5;

export function acceptDrops(node, word, marked = node) {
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
    await upload(await dropped(event.dataTransfer), { word });
  });
  return node;
}

/** Everything that was dropped, as {file, path}, with folders opened. */
async function dropped(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry ? walk(entry) : [{ file: item.getAsFile(), path: item.getAsFile().name }];
  });
  return (await Promise.all(found)).flat();
}

async function walk(entry) {
  if (entry.isFile) return [{ file: await new Promise((...settle) => entry.file(...settle)), path: entry.fullPath.slice(1) }];
  const reader = entry.createReader();
  const found = [];
  for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    for (const child of batch) found.push(...(await walk(child)));
  }
  return found;
}

const few = (names) => names.slice(0, 3).join(", ") + (names.length > 3 ? "…" : "");

/** For each way to read the folders, what to say when it was taken, and how to offer it when it was not. */
function wording(paths, taken) {
  const places = paths.map((path) => path.split("/").slice(0, -1));
  const [tops, inner] = [0, 1].map((depth) => [...new Set(places.map((place) => place[depth]).filter(Boolean))]);
  const [top, lone, folders] = [few(tops), tops.length === 1, `The folders in “${few(tops)}” (${few(inner)})`];
  return {
    words: lone
      ? [`“${top}” was added as one word, with its folders (${few(inner)}) as speakers.`, `No, they are speakers of ${top}`]
      : [`The folders (${top}) were added as words, with the folders in them as speakers.`, `No, ${top} are words`],
    speakers: lone
      ? [`${folders} were added as words said by ${top}.`, `No, they are words said by ${top}`]
      : [`The folders (${top}) were added as speakers, with the folders in them as words.`, `No, ${top} are speakers`],
    splits: [`${folders} were added as words.`, `No, ${top} are parts of one set of words`],
    set: [`${folders} were added as words.`, taken === "speakers" ? `No, ${top} is not a speaker` : "No, they are words"],
    "set of speakers": [`${folders} were added as speakers, with the folders in them as words.`, "No, they are speakers with a folder for each word"],
  };
}

/** The server says what word and speaker each file has. Only loose files go to `word`. */
export async function upload(entries, { word, chosen = false }) {
  const usual = speaker();
  const { paths, bytes } = await call("POST", "documents", {}, entries.map(({ path }) => path));
  const files = Map.groupBy(entries, ({ path }) => path); // files from several places may share a name
  const openings = new Map([...files.keys()].map((path) => [path, ""]));
  for (const path of paths) {
    const opening = new Uint8Array(await files.get(path)[0].file.slice(0, bytes).arrayBuffer().catch(() => []));
    openings.set(path, Array.from(opening, (byte) => String.fromCharCode(byte)).join(""));
  }
  const readings = await call("POST", "readings", { chosen }, Object.fromEntries(openings));
  if (entries.length && !readings[0].files.length) throw new Error("There are no recordings in that.");

  async function take(reading) {
    const labels = reading.files.toSorted((a, b) => a.path.localeCompare(b.path, "en", { numeric: true }));
    const { steps } = await addAll(
      labels.flatMap(({ path, name, speaker }) =>
        (files.get(path) ?? [{}]).map(({ file }) => ({ file, path, name, who: speaker ?? usual, word: path.includes("/") ? undefined : word })),
      ),
    );
    if (readings.length < 2 || !steps.length || steps.some((step) => step.undone)) return;
    const words = wording(labels.map(({ path }) => path), reading.kind);
    const offer = (other) => {
      const onclick = guarded(async () => {
        for (const step of steps.toReversed()) await undo(step);
        await take(other);
      });
      return other !== reading && make("button", { class: "link", onclick }, words[other.kind][1]);
    };
    write($("#reading p"), words[reading.kind][0]);
    fill($("#read-again"), readings.map(offer));
    $("#reading").hidden = false;
    steps.at(-1).onPassed = () => ($("#reading").hidden = true);
  }

  await take(readings[0]);
}

/** Add each file to its `word`, or to the word that has its `name`. That word may be renamed meanwhile. */
async function addAll(entries) {
  let stopped = false;
  const series = new Series((n) => `Added ${count(n, "take")}.`, () => ((stopped = true), sending));
  const [ids, problems, remarks, astray] = [new Map(), [], [], []];
  let known = 0;

  async function send({ file, path, word, name, who }) {
    if (!word && !name) throw new Error("Drop it on the word that it is a recording of.");
    const reply = await call("POST", "takes", { word: word ?? ids.get(name) ?? "", name, speaker: who }, file);
    if (name && reply.word) ids.set(name, reply.word);
    series.note(reply.undo);
    remarks.push(...reply.remarks.map((text) => `${path}: ${text}`));
    if (reply.elsewhere.length) astray.push({ path, added: reply.takes.length > 0, under: reply.elsewhere });
    else known += !reply.takes.length;
  }

  async function sendAll() {
    for (const [index, entry] of entries.entries()) {
      if (stopped) return;
      write($("#uploading"), `Adding ${index + 1} of ${entries.length}…`);
      await send(entry).catch((error) => {
        problems.push(`${entry.path}: ${error.message.replace(/^The input/, "It")}`);
        if (!(error instanceof Shown || error.status === 507)) return;
        stopped = true;
        const cause = error.message || "The studio stopped.";
        problems.splice(0, Infinity, `${cause} ${index} of ${entries.length} files were dealt with. Add them all again: none is added twice.`);
      });
    }
  }

  // A word that is there already is known by its id from the start.
  for (const { id, name } of store.words) ids.set(name, id);
  $("#reading").hidden = true;
  const sending = sendAll();
  await sending;
  write($("#uploading"), "");
  await refresh();
  const whereabouts = ({ path, added, under }) => {
    const names = `“${under.map(wordOf).filter(Boolean).map(nameOf).join("” and “")}”`;
    if (added) return `${path} is also under ${names}. If that is wrong, delete it there.`;
    return `${path} is already under ${names}, so it was not added. If that is wrong, delete it there and add it again.`;
  };
  const cut = (lines) => [...lines.slice(0, MOST_LINES), lines.length > MOST_LINES && `…and ${lines.length - MOST_LINES} more.`];
  const lines = [
    problems.length && !stopped && `${count(problems.length, "file")} could not be added.`,
    ...cut(problems),
    ...cut(astray.map(whereabouts)),
    known && `${count(known, "file")} had been added before.`,
    ...cut(remarks),
  ];
  complain(lines.filter(Boolean).join("\n"), problems.length > 0);
  return series;
}

$("#reading .icon").onclick = () => ($("#reading").hidden = true);
