// Building the page. Text only ever goes in as text nodes, so no word can become markup.

export const $ = (selector) => document.querySelector(selector);

const DRAWN = new Set(["svg", "use", "path", "circle"]);
const shown = new WeakMap();

export function make(tag, attributes = {}, ...children) {
  const node = DRAWN.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter(Boolean));
  return node;
}

export const icon = (name) => make("svg", { "aria-hidden": true }, make("use", { href: `#${name}` }));

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** Replace a node's children, and keep the keyboard on the control that has the same data-key. */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement.dataset : null;
  parent.replaceChildren(...children.flat(2).filter(Boolean));
  if (focused) focus(focused.key) || focus(focused.next);
}

export function focus(key) {
  const node = key && [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
  node?.focus?.({ preventScroll: true });
  return node;
}

/** Fill a node again only if what it shows has changed, so that a click or a choice in progress is not lost. */
export function keep(parent, facts, children) {
  const text = JSON.stringify(facts);
  if (shown.get(parent) !== text) fill(parent, children());
  shown.set(parent, text);
}

/** Put these nodes in a list, moving none that is in its place. */
export function arrange(list, nodes) {
  const wanted = new Set(nodes);
  for (const old of [...list.children]) if (!wanted.has(old)) old.remove();
  nodes.forEach((node, i) => list.children[i] === node || list.insertBefore(node, list.children[i] ?? null));
}

export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function complain(text, bad = true) {
  $("#problem p").textContent = text;
  $("#problem").hidden = !text;
  $("#problem").classList.toggle("bad", bad);
}

/** A failure that has a notice of its own, which lasts as long as its cause. */
export class Shown extends Error {}

/** An event handler whose failure is shown to the user. */
export const guarded = (handler) => async (...given) => {
  try {
    await handler(...given);
  } catch (error) {
    if (!(error instanceof Shown)) complain(error.message);
  }
};

let toastTimer;

export function toast(text) {
  clearTimeout(toastTimer);
  $("#toast").textContent = text;
  toastTimer = setTimeout(() => fill($("#toast")), 4000);
}

export const iconButton = (label, name, key, onclick, more = {}) =>
  make("button", { class: "icon", "aria-label": label, title: label, "data-key": key, onclick: guarded(onclick), ...more }, icon(name));

export function chooseFiles(attributes) {
  return new Promise((resolve) => {
    const input = make("input", { type: "file", ...attributes, onchange: () => resolve([...input.files]) });
    input.click();
  });
}
