// Makes a worker thread that is stopped between two jobs serve the next pool, with the engine still loaded. Only its entry
// file runs anew, so it remembers no spec.
const { EventEmitter } = require("node:events");
const threads = require("node:worker_threads");

const { Worker, isMainThread, parentPort, MessageChannel } = threads;

/** By their entry file. */
const idle = new Map();

class KeptWorker extends EventEmitter {
  #entry;
  #thread;
  #port;
  #sound = true;

  constructor(entry, { workerData, ...options }) {
    super();
    const { port1, port2 } = new MessageChannel();
    if (!idle.has(entry)) idle.set(entry, []);
    this.#thread = idle.get(entry).pop() ?? new Worker(__filename, options);
    [this.#entry, this.#port] = [entry, port1];
    for (const name of ["error", "exit"])
      this.#thread.removeAllListeners(name).on(name, (value) => this.emit(name, value));
    port1.on("message", (message) => {
      this.#sound = "value" in message || "usage" in message;
      this.emit("message", message);
    });
    this.#thread.postMessage({ entry, workerData, parentPort: port2 }, [port2]);
  }

  postMessage(request) {
    this.#sound = false;
    this.#port.postMessage(request);
  }

  async terminate() {
    this.#port.close();
    if (!this.#sound) return this.#thread.terminate();
    // Nothing should go wrong in an idle thread, so an error is left to end the server.
    idle.get(this.#entry).push(this.#thread.removeAllListeners("error"));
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
