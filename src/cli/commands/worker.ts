import { parseAddress } from "../../campaign/queue/address";
import { printable } from "../../report/text";
import { UsageError } from "../../types/errors";
import { EXIT, defineCommand, text } from "../command";
import { SUITE_FLAGS, suiteOptions } from "../flags";
import { interruption } from "../signals";
import { duration } from "../values";

const LINGER_MS = 200;

export const command = defineCommand({
  name: "worker",
  summary: 'Make runs for "fuzz --queue": powercut worker [FILE | FOLDER | NAME]... [default: models]',
  flags: {
    queue: text("The Redis to take blocks of runs from, such as redis://localhost:6379"),
    idle: text("End after this long without a block, such as 5m [default: never]"),
    workers: SUITE_FLAGS.workers,
    patch: SUITE_FLAGS.patch,
    conditions: SUITE_FLAGS.conditions,
  },
  examples: [["--queue redis://localhost:6379", "Serve the specs in models/ until Ctrl-C"]],
  runsUntilStopped: true,
  async run(targets, flags) {
    if (flags.queue === undefined)
      throw new UsageError("worker needs --queue", "Give the address of Redis: --queue redis://HOST:PORT");
    const options = {
      ...suiteOptions(flags),
      targets,
      address: parseAddress(flags.queue),
      idleMs: flags.idle === undefined ? Infinity : duration("idle", flags.idle),
      signal: interruption(),
      onNotice: (line: string) => console.log(printable(line)),
    };
    await (await import("../../campaign/queue/serve.js")).serve(options);
    // With Redis away, BullMQ goes on trying to reach it even after it was closed.
    setTimeout(() => process.exit(), LINGER_MS).unref();
    return EXIT.pass;
  },
});
