// Files and folders, chosen or dropped.

import { complain, count, toast } from "./dom.js";
import { call, refresh, speaker, store } from "./store.js";

const LITTER = /(^|\/)(\.|__MACOSX\/|Thumbs\.db$|desktop\.ini$)/i;

/** Everything that was dropped, as {file, path}, with folders opened. */
export async function dropped(transfer) {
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

/** Add the files to `word`. With no word, their folders name the words, and any folders in those the speakers. */
export async function upload(entries, word) {
  const wanted = entries.filter(({ path }) => !LITTER.test(path));
  const places = wanted.map(({ path }) => path.split("/").slice(0, -1));
  const wrapped = new Set(places.map((place) => place[0])).size === 1 && places.some((place) => place.length > 1);
  const problems = [];
  for (const [index, { file, path }] of wanted.entries()) {
    const [folder, who] = word ? [] : places[index].slice(wrapped ? 1 : 0);
    if (wanted.length > 10) toast(`Adding ${index + 1} of ${wanted.length}…`);
    try {
      if (!word && !folder) throw new Error("Drop it on the word that it is a recording of.");
      await call("POST", "takes", { word: word ?? (await wordFor(folder)), speaker: who ?? speaker() }, file);
    } catch (error) {
      problems.push(`${path}: ${error.message.replace(/^The input/, "It")}`);
    }
  }
  const more = problems.length > 5 ? [`…and ${problems.length - 5} more.`] : [];
  complain(problems.length ? [`${count(problems.length, "file")} could not be added.`, ...problems.slice(0, 5), ...more].join("\n") : "");
  toast(`Added ${count(wanted.length - problems.length, "take")}.`);
  await refresh();
}

async function wordFor(folder) {
  const name = folder.normalize().trim();
  const known = store.words.find(({ word }) => word.toLowerCase() === name.toLowerCase());
  if (known) return known.word;
  const { word } = await call("POST", "words", { word: name });
  store.words.push({ word, takes: [] });
  return word;
}
