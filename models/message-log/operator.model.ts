// The daemon from its very first start, with an operator who restarts it, damages its files and starts a second one.
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defineModel, fc } from "powercut";
import { clientCommands } from "./commands";
import { emptyTeam, expectedView } from "./expected";
import { endDaemon, folderIn, spawnDaemon, System, view } from "./system";

const SNAPSHOT_EDITS: Record<string, (snapshot: string) => void> = {
  keep: () => {},
  empty: (snapshot) => writeFileSync(snapshot, ""),
  delete: (snapshot) => rmSync(snapshot, { force: true }),
  falsify: (snapshot) => {
    if (existsSync(snapshot)) writeFileSync(snapshot, readFileSync(snapshot, "utf8").replace(/ann|bob/, "eve"));
  },
};

const BAD_LINES = ["not JSON", "42", '{"type":"nonsense"}', '{"type":"session.ended","at":"now","session_id":"one"}'];

export default defineModel({
  name: "message-log-operator",
  nightly: true,
  initial: emptyTeam,
  open: ({ dir }) => new System(folderIn(dir)).start(),
  close: (system) => system.stop(),
  commands: (command) => ({
    ...clientCommands(command),
    restart: command({
      args: { signal: fc.constantFrom("SIGTERM", "SIGINT"), snapshot: fc.constantFrom(...Object.keys(SNAPSHOT_EDITS)) },
      run: async (system, { signal, snapshot }) => {
        await system.stop(signal);
        SNAPSHOT_EDITS[snapshot]!(join(system.dir, "snapshot.jsonl"));
        return view(await system.start());
      },
      model: expectedView,
    }),
    addBadLine: command({
      args: { line: fc.constantFrom(...BAD_LINES) },
      run: async (system, { line }) => {
        await system.stop();
        appendFileSync(join(system.dir, "events.jsonl"), `${line}\n`);
        return view(await system.start());
      },
      model: (team) => {
        team.badLines++;
        return expectedView(team);
      },
    }),
    secondDaemon: command({
      run: async ({ dir }) => {
        const second = await spawnDaemon(dir).catch((error: Error) => {
          if (!error.message.includes("Another daemon is using")) throw error;
        });
        if (!second) return "refused";
        // Rightly so if a fault has killed the first, and only then does the engine allow this throw.
        await endDaemon(second, "SIGTERM");
        throw new Error("a second daemon started");
      },
      model: () => "refused",
    }),
  }),
  observe: { run: view, model: expectedView },
  refusals: ["NOT_STORED"],
  survives: { kill: "durable", powerLoss: "durable", ioError: "durable", network: true },
});
