// Streaming the microphone to the server, for one purpose at a time. The server finds where words start and stop.

import { complain, guarded } from "./dom.js";
import { isPlaying } from "./player.js";
import { redraw, refresh, socketTo, store } from "./store.js";

const TROUBLE = {
  NotAllowedError:
    "The browser is blocking the microphone. Allow it with the icon beside the address, then try again. You can also use audio files.",
  NotFoundError: "No microphone was found. Plug one in and try again, or use audio files.",
  NotReadableError: "The microphone is busy. Close the program that is using it, then try again.",
};
const UNPLUGGED = "The microphone was disconnected. What it had heard is kept. Plug it in and start again.";

let stopCurrent = null;
let latest = { seconds: 0 };

/** How much of the latest stream has been sent. The server's times are on this clock. */
export const secondsSent = () => latest.seconds;

/** Resolves once the server has dealt with all that was said. */
export function stopMicrophone() {
  return stopCurrent?.();
}

/** Start streaming to `path`, or stop if this purpose already has the microphone. */
export async function toggleMicrophone(purpose, path, makeQuery, onMessage) {
  const same = store.microphone === purpose;
  stopMicrophone();
  if (same) return;
  let stream, context, socket;
  const stop = () => {
    stream?.getTracks().forEach((track) => track.stop());
    if (context && context.state !== "closed") context.close();
    if (socket?.readyState === WebSocket.OPEN) socket.send("end");
    else socket?.close();
    if (stopCurrent !== stop) return;
    stopCurrent = store.microphone = null;
    redraw();
    if (socket && socket.readyState !== WebSocket.CLOSED) return new Promise((done) => socket.addEventListener("close", done));
  };
  stopCurrent = stop;
  store.microphone = purpose;
  redraw();
  try {
    // These filters are made for calls, and eat the quiet parts of words.
    const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
    stream = await navigator.mediaDevices.getUserMedia({ audio });
    context = new AudioContext();
    await context.audioWorklet.addModule("capture.js");
  } catch (error) {
    if (stopCurrent === stop) complain(TROUBLE[error.name] ?? `The microphone could not be opened: ${error.message}`);
    return stop();
  }
  if (stopCurrent !== stop) return stop();
  const sent = (latest = { seconds: 0 });
  socket = socketTo(path, { ...makeQuery(), rate: context.sampleRate });
  socket.onmessage = guarded(async ({ data }) => {
    const message = JSON.parse(data);
    if (message.error) throw new Error(message.error);
    await onMessage(message);
  });
  socket.onclose = guarded(async () => {
    stop();
    await refresh();
  });
  socket.onopen = () => capture(context, stream, socket, sent);
  stream.getTracks()[0].onended = () => {
    complain(UNPLUGGED);
    stop();
  };
}

function capture(context, stream, socket, sent) {
  const node = new AudioWorkletNode(context, "capture", { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" });
  node.port.onmessage = ({ data }) => {
    if (socket.readyState === WebSocket.OPEN && !isPlaying()) {
      socket.send(data); // not while it would hear the page
      sent.seconds += data.length / context.sampleRate;
    }
    const peak = data.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1);
    for (const meter of document.querySelectorAll("meter")) meter.value = 1 + Math.log10(peak / 32768) / 3;
  };
  context.createMediaStreamSource(stream).connect(node);
}
