// Queues that were written by hand, or left half done.
import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:net";
import { MASTER_CONFIG, QUEUE, filesIn, makeRoot, masterConfig } from "./root";
import { READY, Program, denied, replaced, says } from "./program";
import type { Cases } from "../simulator";

const remove = (target: string): object => ({ type: "delete", target });
const install = (target: string, source: string): object => ({ type: "install", target, source });
const update = (target: string, source: string): object => ({ type: "update", target, source });

const TOO_LONG = "a".repeat(256);

const BAD_SOURCES: [operation: object, reason: string][] = [
  [install("a", "loop"), "does not exist"],
  [install("a", TOO_LONG), "does not exist"],
  [update("kept", "odd"), "ROOT/odd/socket"],
];

export const CASES: Cases = {
  async "an operation with a bad source is set aside, after those of earlier starts"(dir) {
    const earlier = { operation: 1, reason: "from an earlier start" };
    const root = makeRoot(dir, {
      [QUEUE]: { operations: BAD_SOURCES.map(([operation]) => operation), rejected: [earlier] },
      "extensions/kept/code": "old",
      "odd/code": "new",
      loop: "-> loop",
    });
    const socket = createServer().listen(`${root}/odd/socket`);
    await once(socket, "listening");
    const program = await Program.begin(root);
    socket.close();
    const { operations, rejected } = JSON.parse(program.read(QUEUE));
    assert.deepEqual([operations, rejected.length, rejected[0]], [[], 1 + BAD_SOURCES.length, earlier]);
    assert.deepEqual(filesIn(`${root}/extensions`), { "kept/code": "old" });
    const complaints = BAD_SOURCES.map(([operation, reason]) => says(JSON.stringify(operation), reason));
    await program.stops({ 0: [...complaints, READY], 1: ["exit 0"] });
  },

  async "a deleted extension loses its settings, and an updated one keeps them"(dir) {
    const mine = { enabled: false, config: { theme: "dark" } };
    // The name of the source "ext" begins that of the extensions folder, but does not hold it.
    const operations = [update("b", "release"), install("a", "ext"), remove("a"), remove("c"), remove("absent")];
    const program = await Program.begin(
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
    assert.deepEqual(filesIn(`${program.root}/extensions`), {
      "a/code": "a",
      "b/lib/code": "b",
      "b/link": "-> lib/code",
    });
    const extensions = { a: { enabled: true, config: {}, source: "ext" }, b: { ...mine, source: "release" }, d: {} };
    program.holds(MASTER_CONFIG, masterConfig({ extensions }));
    program.holds(QUEUE, { operations: [], rejected: [] });
    await program.stops({ 0: [READY], 1: ["exit 0"] });
  },

  async "a queue that was cut off is resumed, and an operation that cannot be read stays queued"(dir) {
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
    const program = await Program.begin(root);
    const installed = { "a/code": "staged", "b/code": "new" };
    assert.deepEqual(filesIn(`${root}/extensions`), installed);
    program.holds(QUEUE, { operations: waiting, rejected: [] });

    // Cut off after both renames.
    program.write({
      [QUEUE]: { operations: [update("a", "release")], staged: true },
      "extensions/.outgoing/code": "old",
    });
    await program.gets("POST /restart", { restarting: true });
    await program.at(2);
    assert.deepEqual(filesIn(`${root}/extensions`), installed);
    program.holds(QUEUE, { operations: [], rejected: [] });

    // A copy that lacks a file is never put in place.
    program.write({ [QUEUE]: { operations: [waiting[1]] } });
    program.chmod("release/code", 0);
    await program.gets("POST /restart", { restarting: true });
    await program.at(3);
    assert.deepEqual(filesIn(`${root}/extensions`), installed);
    await program.stops({
      0: [denied("locked/release", JSON.stringify(waiting[0])), READY],
      1: [replaced(0), READY],
      2: [replaced(0), says(JSON.stringify(waiting[1]), "EACCES"), READY],
      3: ["exit 0"],
    });
  },
};
