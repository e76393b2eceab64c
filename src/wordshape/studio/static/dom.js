// Building the page. Text only ever goes in as text nodes, so no word can become markup.

export const $ = (selector) => document.querySelector(selector);

const DRAWN = new Set(["svg", "use", "path", "circle"]);

export function make(tag, attributes = {}, ...children) {
  const node = DRAWN.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const icon = (name) => make("svg", { "aria-hidden": true }, make("use", { href: `#${name}` }));

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** Replace a node's children, and keep the keyboard on the control that has the same data-key. */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement.dataset : null;
  parent.replaceChildren(...children.flat().filter(Boolean));
  if (focused) focus(focused.key) || focus(focused.next);
}

export function focus(key) {
  const node = key && [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
  node?.focus?.();
  return node;
}

export function complain(text) {
  $("#problem p").textContent = text;
  $("#problem").hidden = !text;
}

/** An event handler whose failure is shown to the user. */
export const guarded = (handler) => async (...given) => {
  try {
    await handler(...given);
  } catch (error) {
    complain(error.message);
  }
};

let toastTimer;

export function toast(text, undo) {
  clearTimeout(toastTimer);
  const act = guarded(async () => {
    fill($("#toast"));
    await undo();
  });
  fill($("#toast"), make("span", {}, text), undo && make("button", { class: "link", onclick: act }, "Undo"));
  toastTimer = setTimeout(() => fill($("#toast")), undo ? 20000 : 4000);
}

export function chooseFiles(attributes) {
  return new Promise((resolve) => {
    const input = make("input", { type: "file", ...attributes, onchange: () => resolve([...input.files]) });
    input.click();
  });
}
