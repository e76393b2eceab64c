import { $, complain, guarded } from "./dom.js";
import { follow, refresh, store } from "./store.js";
import "./teach.js";
import "./trash.js";
import "./train.js";
import "./try.js";
import "./use.js";

document.addEventListener(
  "click",
  (event) => {
    const button = event.target.closest("button");
    if (!button) return;
    // A double click's second half would land on whatever the first had moved under the pointer.
    if (event.detail > 1 && button.id !== "undo") {
      event.stopPropagation();
      event.preventDefault();
    } else complain("");
  },
  { capture: true },
);
// The folder may have been changed by another program.
window.onfocus = guarded(() => store.folder && refresh(true));
$("#find-link").onsubmit = (event) => {
  event.preventDefault();
  location.search = new URLSearchParams({ token: $("#link").value.trim().split("token=").pop() });
};
follow();
