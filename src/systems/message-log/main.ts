// The program: `npm run message-log -- COMMAND`.
import { Arguments, UsageError, type Subcommand } from "./arguments";
import { startDaemon } from "./daemon";
import { messageOf } from "./errors";

const USAGE = `Usage: message-log COMMAND --dir FOLDER [options]

  daemon   [--snapshot-bytes N]                 serve the folder until SIGTERM or SIGINT
  fixture  [--seed N] [--messages N]            fill a new folder with a seeded log
  join     --as AGENT [--role ROLE]             start a session; with a role, register first
  send     --as AGENT [--to AGENT | --group NAME] [--reply-to ID] TEXT...
  inbox    --as AGENT [--unread] [--page N] [--page-size N] [--mark-read]
  wait     --as AGENT [--timeout SECONDS] [--mark-read]
  team     [--role ROLE]
  status

The last six take --json. MESSAGE_LOG_DIR stands in for --dir, and MESSAGE_LOG_AGENT for --as.
Exit codes: 0 done, 1 failed, 2 wrong usage, 3 nothing came to wait.`;

/** The generator and the client are loaded on demand, so that a daemon starts without them. */
const COMMANDS: Record<string, Subcommand> = {
  daemon: {
    values: ["snapshot-bytes"],
    async run(args) {
      const signalled = new Promise((resolve) => process.once("SIGTERM", resolve).once("SIGINT", resolve));
      const daemon = await startDaemon(args.dir, { snapshotBytes: args.number("snapshot-bytes") });
      console.log(`Listening on ${daemon.socket}`);
      await signalled;
      await daemon.stop();
    },
  },
  fixture: {
    values: ["seed", "messages"],
    async run(args) {
      const { writeFixture } = await import("./fixture.js");
      await writeFixture(args.dir, { seed: args.number("seed"), messages: args.number("messages") });
      console.log(`Wrote the fixture to ${args.dir}`);
    },
  },
};

async function main([name, ...args]: string[]): Promise<number | void> {
  if (name === "help" || name === "--help" || args[0] === "--help") return console.log(USAGE);
  if (name === undefined) throw new UsageError("Give a command");
  const commands = Object.hasOwn(COMMANDS, name) ? COMMANDS : (await import("./client-commands.js")).CLIENT_COMMANDS;
  if (!Object.hasOwn(commands, name)) throw new UsageError(`There is no command "${name}"`);
  const command = commands[name]!;
  return command.run(new Arguments(args, command));
}

// Whoever reads the output may go away first, which is no reason for a daemon to stop.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

main(process.argv.slice(2)).then(
  (exitCode) => (process.exitCode = exitCode ?? 0),
  (error: unknown) => {
    const isUsage = error instanceof UsageError;
    console.error(`message-log: ${messageOf(error)}${isUsage ? `\n\n${USAGE}` : ""}`);
    process.exitCode = isUsage ? 2 : 1;
  },
);
