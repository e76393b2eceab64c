// Runs on the audio thread: passes the microphone on as 16-bit samples, about 40 ms at a time.

registerProcessor(
  "capture",
  class extends AudioWorkletProcessor {
    block = new Int16Array(2048);
    filled = 0;

    process([[samples = []]]) {
      for (const sample of samples) {
        this.block[this.filled++] = Math.max(-32768, Math.min(32767, Math.round(sample * 32768)));
        if (this.filled === this.block.length) {
          this.port.postMessage(this.block.slice());
          this.filled = 0;
        }
      }
      return true;
    }
  },
);
