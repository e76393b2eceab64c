import { $, complain, guarded } from "./dom.js";
import { refresh } from "./store.js";
import "./teach.js";
import "./train.js";
import "./try.js";

$("#problem button").onclick = () => complain("");
// The folder is the only state, and may have been changed from elsewhere.
document.addEventListener("visibilitychange", guarded(() => document.hidden || refresh()));
guarded(refresh)();
