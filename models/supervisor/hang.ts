// Preloaded into every process of a trial. SIGUSR2 hangs one for good: it still takes connections, and only SIGKILL ends it.
process.on("SIGUSR2", () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0));
