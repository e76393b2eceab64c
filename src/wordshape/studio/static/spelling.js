// Teaching a word by its spelling.

import { guarded, icon, keep, make, write } from "./dom.js";
import { decoded, play } from "./player.js";
import { UNKNOWN, call, store } from "./store.js";
import { edit } from "./undo.js";

let languages = null;

async function loadLanguages() {
  languages ??= await call("GET", "languages");
}

/** The language of the other typed words, or else the browser's. */
function usualLanguage() {
  const codes = [store.words.findLast((word) => word.language)?.language, navigator.language.split("-")[0], "en"];
  return codes.find((code) => code in languages);
}

export class Spelling {
  constructor() {
    const set = (text, values) => edit(text, { words: { [this.word.id]: values } });
    const start = async () => {
      await loadLanguages();
      await set(`${this.word.name} is taught by its spelling.`, { language: usualLanguage() });
      this.hear.focus();
    };
    const respell = () => set(`Changed the spelling of ${this.word.name}.`, { spelling: this.text.value.trim() });
    const translate = () => set(`Changed the language of ${this.word.name}.`, { language: this.language.value });
    const stop = () => set(`${this.word.name} is no longer taught by its spelling.`, { language: "" });
    const link = (text, action) => make("button", { class: "link", onclick: guarded(action) }, text);
    this.offer = make("p", { class: "hint" }, "Or, with no recording, ", link("teach it by its spelling", start), ".");
    this.text = make("input", { dir: "auto", autocomplete: "off", onchange: guarded(respell) });
    this.language = make("select", { onchange: guarded(translate) });
    this.hear = make("button", { onclick: guarded(() => this.say()) }, icon("play"), "Hear it");
    this.phonemes = make("span");
    this.problem = make("p", { class: "notice bad" });
    this.form = make(
      "div",
      {},
      make("div", { class: "spelling" }, make("label", {}, "Said as", this.text), make("label", {}, "Language", this.language), this.hear),
      make("p", { class: "hint" }, this.phonemes, "Synthetic voices teach it, beside any takes. ", link("Do not use the spelling", stop)),
      this.problem,
    );
    this.node = make("div", {}, this.offer, this.form);
  }

  pronounce(spelling, language) {
    return call("GET", "pronunciation", { spelling: spelling.trim() || this.word.name, language });
  }

  async say() {
    play(this.hear, decoded((await this.pronounce(this.text.value, this.language.value)).sound));
  }

  draw(word, open) {
    if (word.spelling !== this.word?.spelling) this.text.value = word.spelling;
    this.word = word;
    this.node.hidden = !open || word.id === UNKNOWN || (word.takes.length > 0 && !word.language);
    this.offer.hidden = Boolean(word.language);
    this.form.hidden = !word.language;
    const facts = JSON.stringify([word.name, word.spelling, word.language]);
    if (this.node.hidden || !word.language || facts === this.facts) return;
    this.facts = facts;
    this.text.placeholder = word.name;
    this.check(word, facts);
  }

  async check({ spelling, language }, facts) {
    let [phonemes, problem] = ["", ""];
    try {
      await loadLanguages();
      const options = Object.entries(languages).sort((a, b) => a[1].localeCompare(b[1]));
      keep(this.language, true, () => options.map(([value, name]) => make("option", { value }, name)));
      this.language.value = language;
      phonemes = `/${(await this.pronounce(spelling, language)).phonemes}/ · `;
    } catch (error) {
      problem = error.message;
    }
    if (facts !== this.facts) return;
    write(this.phonemes, phonemes);
    write(this.problem, problem);
  }
}
