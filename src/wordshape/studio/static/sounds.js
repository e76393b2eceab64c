// The sounds that were tried, each with its answer, and which of them is shown in full.

import { $, guarded } from "./dom.js";
import { decoded } from "./player.js";
import { call, redraw, store } from "./store.js";

const KEPT = 8;
const READING_MS = 2500; // for which an answer is safe from speech that is turned away
const AIMING_MS = 2500;
let serial = 0;
let aimedAt = 0;

/** Whether the user is about to click on a sound or a correction, which must then stay where they are. */
export const isAiming = () => Date.now() - aimedAt < AIMING_MS || $("#corrections").matches(":has(select:focus)");

for (const node of [$("#corrections"), $("#history")]) {
  node.onpointermove = () => (aimedAt = Date.now());
  node.onpointerleave = node.onclick = () => (aimedAt = 0);
}

export const tried = { sounds: [], shown: null };

export const sensitivity = () => Number($("#sensitivity").value);
export const isAccepted = ({ best, confidence }) => best !== null && confidence >= 1 - sensitivity() - 1e-9;
export const isStale = (sound) => sound.model !== store.model?.id;

/** The word that has this sound as a take now, if any. */
export const filedUnder = ({ take }) => store.words.find(({ takes }) => takes.some(({ id }) => id === take));

/** A breath or a knock does not take a word's place, and nothing does while the word is being filed. */
function displaces(sound, shown) {
  if (!shown || shown.best === null || filedUnder(shown)) return true;
  if (isAiming()) return false;
  if (isAccepted(sound)) return true;
  if (!isAccepted(shown) && !shown.voiced) return true;
  return sound.voiced && sound.mode !== "wake" && sound.at - shown.at > READING_MS;
}

export function add({ sound: encoded, ...answer }, chosen = false) {
  const sound = { ...answer, audio: decoded(encoded), number: ++serial, at: Date.now() };
  if (chosen || displaces(sound, tried.shown)) tried.shown = sound;
  tried.sounds.push(sound);
  if (tried.sounds.length > KEPT) {
    const older = tried.sounds.slice(0, -1).filter((one) => one !== tried.shown);
    tried.sounds.splice(tried.sounds.indexOf(older.find((one) => !isAccepted(one)) ?? older[0]), 1);
  }
  redraw();
}

/** Put each sound to the new model. */
export const tryAgain = guarded(async () => {
  for (const sound of tried.sounds.toReversed()) {
    const model = store.model?.id;
    if (!model || !isStale(sound) || sound.asked === model) continue;
    sound.asked = model;
    const answers = await call("POST", "try", { mode: sound.mode }, sound.audio);
    const { sound: _, ...answer } = answers.reduce((best, one) => (one.confidence > best.confidence ? one : best));
    Object.assign(sound, answer);
    redraw();
  }
});
