// The server's state, and the calls that change it.

import { $ } from "./dom.js";

export const UNKNOWN = "_unknown";
export const GONE = "The studio is not running. Start it again with “wordshape studio”; your recordings are safe.";

export const store = { words: [], model: null, training: { state: "idle" }, microphone: null };

const views = [];
let latest = 0;

export const onChange = (view) => views.push(view);
export const redraw = () => views.forEach((view) => view());
export const speaker = () => $("#speaker").value;
export const nameOf = (word) => (word === UNKNOWN ? "Other sounds" : word);
export const address = (path, query = {}) => `api/${path}?${new URLSearchParams(query)}`;

export async function call(method, path, query, body) {
  const reply = await fetch(address(path, query), { method, body }).catch(() => {
    throw new Error(GONE);
  });
  const value = await reply.json().catch(() => ({ error: `The studio failed (${reply.status}).` }));
  if (!reply.ok) throw new Error(value.error);
  return value;
}

export async function refresh() {
  const asked = ++latest;
  const state = await call("GET", "state");
  if (asked !== latest) return;
  Object.assign(store, state);
  redraw();
}

export async function change(method, path, query) {
  const value = await call(method, path, query);
  await refresh();
  return value;
}
