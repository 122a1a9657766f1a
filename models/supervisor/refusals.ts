// Starts that end by themselves, and the words that must say why.
import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { MASTER_CONFIG, RUN, STATE, filesIn, makeRoot, masterConfig, withWorker } from "./prepared";
import type { Files } from "./prepared";
import { Trial, denied, replaced } from "./trial";
import type { Case, Line } from "./trial";

const USAGE = [
  "Usage: supervisor --root DIR",
  "  [--port 9999]",
  "  [--probe-ms 10000]",
  "  [--service-probe-ms 30000]",
  "  [--timeout-ms 5000]",
  "  [--grace-ms 5000]",
  "  [--restart-delay-ms 1000]",
];

const MISUSES = {
  "--port 0 --port=65535 --grace-ms 1 --probe-ms 86400000": "--root is missing: name the folder to keep the files in",
  "--root . --loud 1": "--loud is not an option",
  "--root": "--root needs a value",
  "--root --port 1": "--root needs a value",
  "--port 65536": '--port must be a whole number from 0 to 65535, not "65536"',
  "--port a--b=c": '--port must be a whole number from 0 to 65535, not "a--b=c"',
  "--grace-ms=0": '--grace-ms must be a whole number from 1 to 86400000, not "0"',
  "--timeout-ms 1.5": '--timeout-ms must be a whole number from 1 to 86400000, not "1.5"',
};

export const SUPERVISOR_REFUSES = ["the supervisor refuses to start, for the reason above", "exit 78"];

/** The start must leave `files` as they are. */
async function refused(dir: string, files: Files, lines: Line[], flags?: string): Promise<void> {
  const root = makeRoot(dir, files);
  const before = filesIn(root);
  await new Trial(root, { flags }).ends({ 0: lines });
  const after = filesIn(root);
  for (const path of Object.keys(files)) assert.equal(after[path], before[path]);
}

export const REFUSALS: Record<string, Case> = {
  async badFlags(dir) {
    const root = makeRoot(dir);
    await new Trial(root, { args: ["--help"] }).ends({ 0: [...USAGE, "exit 0"] });
    for (const [line, complaint] of Object.entries(MISUSES))
      await new Trial(root, { args: line.split(" ") }).ends({ 0: [complaint, ...USAGE, "exit 2"] });
    assert.deepEqual(filesIn(root), {});
  },

  async badRoots(dir) {
    const noFolder = (code: string): Line[] => [
      new RegExp(`^ROOT cannot be the root \\(${code}: .*\\)\\. Name a folder$`),
      "exit 78",
    ];
    await refused(dir, { supervisor: "" }, noFolder("ENOTDIR"));
    await refused(dir, { [RUN]: "" }, noFolder("EEXIST"));
    // A socket that gives no clear refusal may have a living owner.
    const unclear = { [`${RUN}/bootstrap-a.sock`]: "-> bootstrap-a.sock" };
    await refused(dir, unclear, ["a supervisor is already running in ROOT", "exit 78"]);
    const readOnly = makeRoot(dir);
    chmodSync(readOnly, 0o555);
    await new Trial(readOnly).ends({ 0: [/^EACCES: permission denied, mkdir /, "exit 1"] });
    const unlisted = makeRoot(dir, { [`${RUN}/other`]: "" });
    chmodSync(`${unlisted}/${RUN}`, 0o333);
    await new Trial(unlisted).ends({ 0: [denied("scandir", RUN), "exit 1"] });
  },

  async refusedBySupervisor(dir) {
    const lost = `ROOT/${MASTER_CONFIG} is missing. Restore it, or remove ROOT/${STATE} to start with no ports assigned`;
    await refused(dir, { [STATE]: { services: {} } }, [lost, ...SUPERVISOR_REFUSES]);
    const cut = `ROOT/${MASTER_CONFIG} is damaged: it is not valid JSON (WHY). Mend it, or restore it from a copy`;
    await refused(dir, { [MASTER_CONFIG]: '{"luna":' }, [cut, ...SUPERVISOR_REFUSES]);
    const low = "cannot listen on 127.0.0.1:80 (EACCES). Choose another --port";
    await refused(dir, {}, [low, ...SUPERVISOR_REFUSES], "--port 80");
  },

  async fiveFalseStarts(dir) {
    // The worker's port cannot be saved.
    const root = makeRoot(dir, { ...withWorker(), [MASTER_CONFIG]: masterConfig() });
    chmodSync(`${root}/core`, 0o555);
    const cause = denied("open", `${MASTER_CONFIG}-TOKEN.tmp`);
    // They are 0.1, 0.2, 0.4 and 0.8 s apart.
    await new Trial(root).ends({
      0: Array.from({ length: 4 }, () => [cause, replaced(1)]).flat(),
      1: [cause, "the supervisor failed to start 5 times, at last with: 1", "exit 1"],
    });
  },
};
