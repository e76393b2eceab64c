// A sound's structure, drawn over its word's.

import { make } from "./dom.js";

const [WIDTH, HEIGHT, BORDER] = [340, 190, 18];

export function drawShapes({ word, sound }, name) {
  const [xs, ys] = [0, 1].map((axis) => [...word, ...sound].map((point) => point[axis]));
  const middle = (values) => (Math.max(...values) + Math.min(...values)) / 2;
  const span = (values) => Math.max(...values) - Math.min(...values) || 1;
  const scale = Math.min((WIDTH - 4 * BORDER) / span(xs), (HEIGHT - 2 * BORDER) / span(ys));
  const place = ([x, y]) => [WIDTH / 2 + (x - middle(xs)) * scale, HEIGHT / 2 - (y - middle(ys)) * scale];
  const line = (points, kind) => make("path", { class: kind, d: `M${points.map(place).join("L")}` });
  const dots = sound.map(place);
  return make(
    "figure",
    {},
    make(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `The shape of this sound over the shape of ${name}` },
      line(word, "of-word"),
      line(sound, "of-sound"),
      dots.map(([cx, cy], i) => make("circle", { class: "of-sound", cx, cy, r: i ? 2.4 : 4.5 })),
    ),
    make(
      "figcaption",
      {},
      make("b", { class: "of-sound" }, "This sound"),
      " over ",
      make("b", { class: "of-word" }, make("bdi", {}, name)),
      ". Each dot is a moment, from the large one on. Moments that sound alike lie close. The shape changes little with the speaker.",
    ),
  );
}
