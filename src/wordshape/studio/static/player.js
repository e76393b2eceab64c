// Playing one sound at a time.

import { request } from "./store.js";

const player = new Audio();

export const isPlaying = () => !player.paused && !player.error;

export const decoded = (text) => new Blob([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))], { type: "audio/wav" });

export function play(button, sound) {
  player.onended?.();
  URL.revokeObjectURL(player.src);
  player.src = URL.createObjectURL(sound);
  player.onended = () => button.classList.remove("playing");
  button.classList.add("playing");
  player.play().catch(player.onended);
}

/** A click handler that plays what the server has at this path. */
export const playing = (path, query) => async ({ currentTarget }) => play(currentTarget, await (await request("GET", path, query)).blob());
