// Preloaded. Writes the CPU time of the whole process to USAGE_FILE as it exits, in milliseconds.
if (require("node:worker_threads").isMainThread)
  process.on("exit", () => {
    const { user, system } = process.cpuUsage();
    require("node:fs").writeFileSync(process.env.USAGE_FILE, String((user + system) / 1000));
  });
