// Queues that were written by hand, or left half done.
import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:net";
import { MASTER_CONFIG, QUEUE, filesIn, makeRoot, masterConfig } from "./prepared";
import { READY, Trial, denied, replaced } from "./trial";
import type { Case } from "./trial";

const remove = (target: string): object => ({ type: "delete", target });
const install = (target: string, source: string): object => ({ type: "install", target, source });
const update = (target: string, source: string): object => ({ type: "update", target, source });

const TOO_LONG = "a".repeat(256);

/** In the order in which they are met. */
const WRONG: [operation: unknown, reason: string][] = [
  [null, "an operation must be an object"],
  [remove("../core"), "target must be the name of a folder inside extensions/, with no slash and no leading dot"],
  [install("kept", "release"), "kept is already installed: update it instead"],
  [install("a", "none"), "the source none does not exist"],
  [install("a", "loop"), "the source loop does not exist"],
  [install("a", TOO_LONG), `the source ${TOO_LONG} does not exist`],
  [install("a", "release/code"), "the source release/code is not a folder"],
  [install("a", "."), "the source . holds the extensions folder"],
  [update("a", "release"), "a is not installed: install it instead"],
  [update("kept", "odd"), "ROOT/odd/socket is no file, folder or symbolic link"],
];

export const QUEUES: Record<string, Case> = {
  async wrongOperations(dir) {
    const earlier = { operation: 1, reason: "from an earlier start" };
    const root = makeRoot(dir, {
      [QUEUE]: { operations: WRONG.map(([operation]) => operation), rejected: [earlier] },
      "extensions/kept/code": "old",
      "release/code": "new",
      "odd/code": "new",
      loop: "-> loop",
    });
    const socket = createServer().listen(`${root}/odd/socket`);
    await once(socket, "listening");
    const trial = await Trial.begin(root);
    socket.close();
    const rejected = [earlier, ...WRONG.map(([operation, reason]) => ({ operation, reason }))];
    await trial.gets("GET /queue/current", { operations: [], rejected });
    assert.deepEqual(filesIn(`${root}/extensions`), { "kept/code": "old" });
    const complaints = WRONG.map(([operation, reason]) => `${JSON.stringify(operation)} is set aside: ${reason}`);
    await trial.stops({ 0: [...complaints, READY], 1: ["exit 0"] });
  },

  async operationsOutOfOrder(dir) {
    const mine = { enabled: false, config: { theme: "dark" } };
    // The name of the source "ext" begins that of the extensions folder, but does not hold it.
    const operations = [update("b", "release"), install("a", "ext"), remove("a"), remove("c"), remove("absent")];
    const trial = await Trial.begin(
      makeRoot(dir, {
        [QUEUE]: { operations },
        [MASTER_CONFIG]: masterConfig({ extensions: { a: mine, b: { ...mine, source: "old" }, c: {}, d: {} } }),
        "extensions/a/old": "",
        "extensions/b/old": "",
        "extensions/c/old": "",
        "ext/code": "a",
        "release/lib/code": "b",
        "release/link": "-> lib/code",
      }),
    );
    assert.deepEqual(filesIn(`${trial.root}/extensions`), {
      "a/code": "a",
      "b/lib/code": "b",
      "b/link": "-> lib/code",
    });
    const extensions = { a: { enabled: true, config: {}, source: "ext" }, b: { ...mine, source: "release" }, d: {} };
    trial.holds(MASTER_CONFIG, masterConfig({ extensions }));
    trial.holds(QUEUE, { operations: [], rejected: [] });
    await trial.stops({ 0: [READY], 1: ["exit 0"] });
  },

  async interruptedQueue(dir) {
    const waiting = [update("b", "locked/release"), update("a", "release")];
    // Cut off between its two renames. The source of the staged copy is gone by now.
    const root = makeRoot(dir, {
      [QUEUE]: { operations: [update("a", "gone"), update("b", "release"), ...waiting], rejected: [], staged: true },
      "extensions/.outgoing/code": "old",
      "extensions/.incoming/code": "staged",
      "extensions/b/code": "old",
      "release/code": "new",
      "locked/release/code": "newer",
    });
    chmodSync(`${root}/locked`, 0);
    const trial = await Trial.begin(root);
    const installed = { "a/code": "staged", "b/code": "new" };
    assert.deepEqual(filesIn(`${root}/extensions`), installed);
    trial.holds(QUEUE, { operations: waiting, rejected: [] });

    // Cut off after both renames.
    trial.write({
      [QUEUE]: { operations: [update("a", "release")], staged: true },
      "extensions/.outgoing/code": "old",
    });
    await trial.gets("POST /restart", { restarting: true });
    await trial.at(2);
    assert.deepEqual(filesIn(`${root}/extensions`), installed);
    trial.holds(QUEUE, { operations: [], rejected: [] });

    // A copy that lacks a file is never put in place.
    trial.write({ [QUEUE]: { operations: [waiting[1]] } });
    trial.chmod("release/code", 0);
    await trial.gets("POST /restart", { restarting: true });
    await trial.at(3);
    assert.deepEqual(filesIn(`${root}/extensions`), installed);
    await trial.stops({
      0: [`${JSON.stringify(waiting[0])} stays queued: ${denied("realpath", "locked/release")}`, READY],
      1: [replaced(0), READY],
      2: [replaced(0), /^{"type":"update","target":"a","source":"release"} stays queued: EACCES/, READY],
      3: ["exit 0"],
    });
  },
};
