// The server's state, and the calls that change it.

import { $, Shown, guarded } from "./dom.js";

export const UNKNOWN = "_unknown";

export const store = { words: [], removed: [], model: null, training: { state: "new" }, microphone: null };

const views = [];
let latest = 0;
let applied = 0;
let wake = () => {};

// Not a cookie, which the browser would also send to any other user's server on this computer.
const given = new URLSearchParams(location.search).get("token");
history.replaceState(null, "", "/");
let token = /^\w+$/.test(given ?? "") ? given : localStorage.token;

export const onChange = (view) => views.push(view);
export const redraw = () => views.forEach((view) => view());
export const wordOf = (id) => store.words.find((word) => word.id === id);
export const nameOf = (word) => (word.id === UNKNOWN ? "Other sounds" : word.name);
export const socketTo = (path, query) => new WebSocket(`ws://${location.host}/api/${path}?${new URLSearchParams({ ...query, token })}`);

/** Keep a control's value in the browser, for this folder. */
export function remember(control) {
  const key = () => `${control.id} ${store.folder}`;
  control.addEventListener("input", () => localStorage.setItem(key(), control.value));
  let restored = false;
  onChange(() => {
    if (!restored) control.value = localStorage.getItem(key()) ?? control.value;
    restored = true;
  });
}

export async function request(method, path, query = {}, body = undefined) {
  const json = body !== undefined && !(body instanceof Blob);
  const headers = { Authorization: `Bearer ${token}`, ...(json && { "Content-Type": "application/json" }) };
  const options = { method, headers, body: json ? JSON.stringify(body) : body };
  const reply = await fetch(`api/${path}?${new URLSearchParams(query)}`, options).catch(async () => {
    if (!(body instanceof Blob)) return null;
    await request("GET", "pulse");
    throw new Error("It could not be read.");
  });
  $("#gone").hidden = Boolean(reply);
  if (!reply) throw new Shown();
  $("#locked").hidden = reply.status !== 401;
  if (reply.status === 401) {
    $("main").hidden = true;
    token = localStorage.token; // the link may have been opened in another tab
    throw new Shown();
  }
  localStorage.token = token;
  $("main").hidden = !store.folder;
  if (reply.ok) return reply;
  const { error = `The studio failed (${reply.status}).` } = await reply.json().catch(() => ({}));
  throw Object.assign(new Error(error), { status: reply.status });
}

export const call = async (...given) => (await request(...given)).json();

/** `afresh` has the studio read its folder again, which is slow for a large one. */
export async function refresh(afresh = !store.folder) {
  const asked = ++latest;
  const state = await call("GET", "state", { afresh });
  if (asked < applied) return;
  applied = asked;
  if (store.folder && store.folder !== state.folder) return location.reload();
  const words = state.words.filter((word) => !word.removed).sort((a, b) => (a.id === UNKNOWN) - (b.id === UNKNOWN));
  const removed = state.words.filter((word) => word.removed);
  setTraining(state.training);
  Object.assign(store, state, { words, removed, training: store.training });
  $("main").hidden = false;
  redraw();
  if (state.training.state === "running") wake();
}

/** A studio that has not trained since it started says "new". */
function setTraining(training) {
  const cutShort = training.state === "new" && ["running", "interrupted"].includes(store.training.state);
  store.training = cutShort ? { state: "interrupted" } : training;
}

/** Notice training's progress, another tab's changes, and the studio stopping and starting. */
export async function follow() {
  let seen;
  for (;;) {
    await guarded(async () => {
      const before = applied;
      const { revision, training } = await call("GET", "pulse");
      if (applied !== before) return; // something newer has come meanwhile
      const stale = revision !== store.revision && revision !== seen;
      seen = revision;
      if (stale) return refresh();
      setTraining(training);
      redraw();
    })();
    await new Promise((resolve) => setTimeout((wake = resolve), store.training.state === "running" ? 200 : 1000));
  }
}
