// Taking the model away, with the commands that do what Try is set to do.

import { $, guarded, make, toast, write } from "./dom.js";
import { sensitivity } from "./sounds.js";
import { onChange, request, store } from "./store.js";

const FILE = "my-words.wordshape";
const USUAL_SENSITIVITY = 0.5;

/** As one argument that stays text, in PowerShell or in a Unix shell. */
function quoted(text) {
  if (/^[\p{L}\p{M}\p{N}_/]+$/u.test(text)) return text;
  const windows = navigator.userAgent.includes("Windows");
  return `'${windows ? text.replace(/['‘’‚‛]/g, "$&$&") : text.replaceAll("'", "'\\''")}'`;
}

function commands({ encoder, words }) {
  const mode = $("#mode").value;
  const tuned = sensitivity() !== USUAL_SENSITIVITY;
  const options = [tuned && `--sensitivity ${sensitivity()}`, encoder && `--encoder ${quoted(encoder)}`];
  const line = (...parts) => [...parts, ...options].filter(Boolean).join(" ");
  const settings = [`"${FILE}"`, tuned && `sensitivity=${sensitivity()}`, encoder && `encoder=${JSON.stringify(encoder)}`];
  const [imports, ...use] = {
    word: ["from wordshape import Recognizer", `print(model.recognize("clip.wav").word)`],
    sequence: ["from wordshape import Recognizer", `print(model.in_sequence().recognize("clip.wav").word)`],
    wake: [
      "from wordshape import Recognizer, Spotter\nfrom wordshape.audio import load_audio",
      `for heard in Spotter(model).listen([load_audio("talk.wav")]):`,
      "    print(heard.word, heard.start)",
    ],
  }[mode];
  const wake = $("#wake").value ? [$("#wake").value] : mode === "wake" ? words : [];
  return {
    command: line(`wordshape listen ${FILE}`, { wake: "--spot", sequence: "--sequence" }[mode]),
    python: [imports, `model = Recognizer.load(${settings.filter(Boolean).join(", ")})`, ...use].join("\n"),
    assistant: line(`wordshape serve ${FILE} --wyoming-port 10300`, ...wake.map((word) => `--wake ${quoted(word)}`), mode === "sequence" && "--sequence"),
  };
}

function draw() {
  $("#take").hidden = !store.model;
  $("#take-locked").hidden = Boolean(store.model);
  if (store.model) for (const [id, text] of Object.entries(commands(store.model))) write($(`#${id}`), text);
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.onclick = guarded(async () => {
    await navigator.clipboard.writeText($(`#${button.dataset.copy}`).textContent);
    toast("Copied.");
  });
}
$("#save").onclick = guarded(async (event) => {
  event.preventDefault(); // a link cannot carry the token
  const href = URL.createObjectURL(await (await request("GET", "model")).blob());
  make("a", { href, download: FILE }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
});
onChange(draw);
