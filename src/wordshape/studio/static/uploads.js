// Files and folders, chosen or dropped.

import { $, Shown, complain, count, guarded, write } from "./dom.js";
import { speaker } from "./record.js";
import { UNKNOWN, call, refresh, store } from "./store.js";
import { Step, undo } from "./undo.js";

const LITTER = /(^|\/)(\.|(__MACOSX|@eaDir|_background_noise_)\/|Thumbs\.db$|desktop\.ini$)/i;
const LABELS = /\.(csv|tsv|jsonl|textgrid|eaf)$|(^|\/)wav\.scp$/i;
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
    await uploadTree(await dropped(event.dataTransfer), { word });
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

const among = (names, name) => names.some((one) => one.toLowerCase() === name.normalize().trim().toLowerCase());
const isWord = (name) => among(store.words.map((word) => word.name), name);
const isSpeaker = (name) => among([speaker(), ...store.words.flatMap(({ takes }) => takes.map((take) => take.speaker))], name);

/** Whether a lone folder, whose own folders hold recordings, is a set of words. Undefined if nothing tells. */
function holdsKnownWords(top, inner) {
  if (inner.includes(UNKNOWN)) return true;
  if (isWord(top)) return false;
  if (inner.some(isWord)) return true;
  if (inner.some(isSpeaker)) return false;
}

/** A folder is a word wherever it is dropped, and the folders in it are speakers. Only loose files go to `word`. */
export async function uploadTree(entries, { word, holdsWords = false, sure = false }) {
  entries = entries.filter(({ path }) => !LITTER.test(path)).sort((a, b) => a.path.localeCompare(b.path, "en", { numeric: true }));
  if (!entries.length) return;
  const labels = entries.find(({ path }) => LABELS.test(path));
  if (labels) throw new Error(`${labels.path} may hold the labels, so nothing was added. Open its folder with “wordshape studio FOLDER”.`);
  const places = entries.map(({ path }) => path.split("/").slice(0, -1));
  const [tops, inner] = [0, 1].map((depth) => [...new Set(places.map((place) => place[depth]).filter(Boolean))]);
  const lone = tops.length === 1 && inner.length > 0;
  const deep = places.some((place) => place.length > 2) && !isWord(tops[0] ?? "");
  const wrapped = lone && (sure ? holdsWords : deep || (holdsKnownWords(tops[0], inner) ?? holdsWords));
  const ofSpeakers = word && !inner.length && tops.every((top) => isSpeaker(top) && !isWord(top));
  const step = await upload(
    entries.map((entry, i) => {
      const [folder, who] = places[i].slice(wrapped ? 1 : 0);
      if (ofSpeakers) return { ...entry, word, who: folder };
      return places[i].length ? { ...entry, folder, who } : { ...entry, word };
    }),
  );
  if (!lone || step.undone || !Object.keys(step.back.takes).length) return;
  const names = inner.slice(0, 3).join(", ") + (inner.length > 3 ? "…" : "");
  write($("#reading p"), wrapped ? `The folders in “${tops[0]}” (${names}) were added as words.` : `“${tops[0]}” was added as one word, with its folders (${names}) as speakers.`);
  write($("#read-again"), wrapped ? `No, they are speakers of ${tops[0]}` : "No, they are words");
  $("#reading").hidden = false;
  step.onPassed = () => ($("#reading").hidden = true);
  $("#read-again").onclick = guarded(async () => {
    await undo(step);
    await uploadTree(entries, { holdsWords: !wrapped, sure: true });
  });
}

/** Add each file to its `word`, or to the word that its `folder` names. That word may be renamed meanwhile. */
export async function upload(entries) {
  let stopped = false;
  const step = new Step(() => ((stopped = true), sending));
  const [ids, problems, remarks, usual] = [new Map(), [], [], speaker()];
  let [added, known] = [0, 0];

  async function send({ file, path, word, folder = "", who = usual }) {
    if (!word && !folder) throw new Error("Drop it on the word that it is a recording of.");
    const reply = await call("POST", "takes", { word: word ?? ids.get(folder) ?? "", folder, speaker: who }, file);
    if (folder && reply.word) ids.set(folder, reply.word);
    added += reply.takes.length;
    known += !reply.takes.length;
    remarks.push(...reply.remarks.map((text) => `${path}: ${text}`));
    step.note(`Added ${count(added, "take")}.`, reply.undo);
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
  const cut = (lines) => [...lines.slice(0, MOST_LINES), lines.length > MOST_LINES && `…and ${lines.length - MOST_LINES} more.`];
  const lines = [
    problems.length && !stopped && `${count(problems.length, "file")} could not be added.`,
    ...cut(problems),
    known && `${count(known, "file")} had been added before.`,
    ...cut(remarks),
  ];
  complain(lines.filter(Boolean).join("\n"), problems.length > 0);
  await refresh();
  return step;
}

$("#reading .icon").onclick = () => ($("#reading").hidden = true);
