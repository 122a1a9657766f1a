// What needs a prepared folder and no history. Each case has a folder and daemons of its own, so the model's team stays as
// it is. The daemon works around most faults, and then says other things than a case expects. So a case asserts, and returns
// nothing: the engine excuses a throw after a fault, and at no other time.
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fc } from "powercut";
import type { Commands, Define } from "../system";
import type { Case } from "./folder";

/** Longer than any case takes. After a fault one may wait for what never comes, and must throw rather than hang. */
const PATIENCE_MS = 600_000;

/** Loaded on demand, because every start of the spec's process would otherwise pay for them all. */
type Topics = Record<string, () => Promise<{ CASES: Case[] }>>;

const STORAGE: Topics = {
  "damaged log": () => import("./damaged-log.js"),
  snapshots: () => import("./snapshots.js"),
  "failing disk": () => import("./failing-disk.js"),
  locking: () => import("./locking.js"),
  fixture: () => import("./fixture.js"),
};

const INTERFACE: Topics = {
  requests: () => import("./requests.js"),
  limits: () => import("./limits.js"),
  client: () => import("./client.js"),
  usage: () => import("./usage.js"),
  conversation: () => import("./conversation.js"),
};

async function play(run: Case, parent: string): Promise<void> {
  const { Folder } = await import("./folder.js");
  const folder = new Folder(mkdtempSync(join(parent, "case-")));
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise((_resolve, reject) => {
    timer = setTimeout(() => reject(new Error("it did not finish")), PATIENCE_MS);
  });
  try {
    await Promise.race([run(folder).then(() => folder.stopDaemons()), late]);
  } catch (cause) {
    // Without its code, or a NOT_STORED that the case did not expect would pass for a refusal.
    throw new Error(`${run.name}: ${(cause as Error).message}`, { cause });
  } finally {
    clearTimeout(timer);
    folder.restore();
  }
  rmSync(folder.dir, { recursive: true });
}

/** A topic costs as much as ten other commands. So a run plays one at most, and has two commands to come by it. */
export function caseCommands(command: Define): Commands {
  const anyOf = (topics: Topics) =>
    command({
      args: { topic: fc.noBias(fc.constantFrom(...Object.keys(topics))) },
      when: (team) => !team.casesPlayed,
      run: async (_system, { topic }, { dir }) => {
        for (const run of (await topics[topic]!()).CASES) await play(run, dir);
      },
      model: (team) => void (team.casesPlayed = true),
    });
  return { storageCases: anyOf(STORAGE), interfaceCases: anyOf(INTERFACE) };
}
