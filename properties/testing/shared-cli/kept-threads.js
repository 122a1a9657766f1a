// Makes a worker thread that is stopped between two jobs serve the next pool, with the engine still loaded. Only its entry
// file runs anew, so it remembers no spec.
const { EventEmitter } = require("node:events");
const threads = require("node:worker_threads");

const { Worker, isMainThread, parentPort, MessageChannel } = threads;

/** By their entry file. */
const idle = new Map();

/** A kept thread now and then never takes up its next job, for a cause that is unknown. A new one then does. */
const FIRST_REPLY_MS = 15_000;

class KeptWorker extends EventEmitter {
  #entry;
  #options;
  #thread;
  #port;
  #sound = true;
  #unproven;
  #timer;

  constructor(entry, options) {
    super();
    if (!idle.has(entry)) idle.set(entry, []);
    [this.#entry, this.#options] = [entry, options];
    this.#attach(idle.get(entry).pop());
  }

  postMessage(request) {
    this.#sound = false;
    this.#port.postMessage(request);
    if (!this.#unproven) return;
    this.#timer = setTimeout(() => {
      void this.#thread.removeAllListeners("exit").terminate();
      this.#port.close();
      this.#attach(undefined);
      this.postMessage(request);
    }, FIRST_REPLY_MS);
  }

  async terminate() {
    clearTimeout(this.#timer);
    this.#port.close();
    if (!this.#sound) return this.#thread.terminate();
    // Nothing should go wrong in an idle thread, so an error is left to end the server.
    idle.get(this.#entry).push(this.#thread.removeAllListeners("error"));
  }

  #attach(kept) {
    const { workerData, ...options } = this.#options;
    const { port1, port2 } = new MessageChannel();
    [this.#thread, this.#port, this.#unproven] = [kept ?? new Worker(__filename, options), port1, kept !== undefined];
    for (const name of ["error", "exit"])
      this.#thread.removeAllListeners(name).on(name, (value) => this.emit(name, value));
    port1.on("message", (message) => {
      clearTimeout(this.#timer);
      this.#unproven = false;
      this.#sound = "value" in message || "usage" in message;
      this.emit("message", message);
    });
    this.#thread.postMessage({ entry: this.#entry, workerData, parentPort: port2 }, [port2]);
  }
}

if (isMainThread) threads.Worker = KeptWorker;
else {
  parentPort.on("message", ({ entry, ...own }) => {
    Object.assign(threads, own);
    delete require.cache[entry];
    module.children.length = 0;
    require(entry);
  });
}
