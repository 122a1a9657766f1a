// Files that were damaged, edited by hand or left by a crash. Nothing is cached, so one supervisor can meet many.
import assert from "node:assert/strict";
import { readdirSync, rmSync, statSync } from "node:fs";
import { MASTER_CONFIG, NO_PID, QUEUE, RUN, STATE, filesIn, makeRoot, masterConfig } from "./root";
import { READY, Program, denied, says } from "./program";
import type { Cases } from "../simulator";

/** A sound master config with this JSON in it. */
const holding = (json: string): string => JSON.stringify(masterConfig({ luna: "?" })).replace('"?"', json);

const LONG = "9007199254740993";

const BAD_CONFIGS: [contents: string | object, fault: string][] = [
  [[], "object"],
  [Buffer.from(holding('"é"'), "latin1"), "UTF-8"],
  [holding(`["a\\"bc\\\\", ${LONG}, "d"]`), LONG],
];

/** Long runs of digits that are text, a fraction, or a whole number that can be kept. */
const HARMLESS_DIGITS = `["${LONG}", "a ${LONG} \\"b ${LONG} \\n c ${LONG}", 0.${LONG}1, ${LONG}.5, 9007199254740991]`;

const BAD_SERVICES: [declared: object, field: string][] = [
  [{ b: { entry: "b\0.js" } }, "b.entry"],
  [{ b: { entry: "b.js", health_check: "a/b" } }, "b.health_check"],
  [{ b: { entry: "b.js", health_check: ["/a"] } }, "b.health_check"],
];

export const CASES: Cases = {
  async "a master config that is damaged while the supervisor runs gives 500, and is named"(dir) {
    const program = await Program.begin(makeRoot(dir, { [MASTER_CONFIG]: `\uFEFF${holding(HARMLESS_DIGITS)}` }));
    const logged: RegExp[] = [];
    const fails = async (error: RegExp): Promise<void> => {
      await program.isRefused("GET /ports", 500, error);
      logged.push(new RegExp(`GET /ports.*${error.source}`));
    };
    for (const [contents, fault] of BAD_CONFIGS) {
      program.write({ [MASTER_CONFIG]: contents });
      await fails(says(`ROOT/${MASTER_CONFIG}`, fault));
    }
    program.chmod(MASTER_CONFIG, 0);
    await fails(denied(MASTER_CONFIG));
    rmSync(`${program.root}/${MASTER_CONFIG}`);
    await fails(says(MASTER_CONFIG, "missing"));
    await program.stops({ 0: [READY], 1: [...logged, "exit 0"] });
  },

  async "a damaged state or queue is set aside, and an unreadable one is an error"(dir) {
    const [badState, badQueue] = ['{"services":{"a":{},"b":1}}', '{"operations":{}}'];
    const root = makeRoot(dir, { [MASTER_CONFIG]: masterConfig(), [STATE]: badState, [QUEUE]: badQueue });
    const program = await Program.begin(root);
    const kept = Object.entries(filesIn(root)).filter(([name]) => name.includes(".damaged-"));
    assert.deepEqual(kept.map(([, text]) => text).sort(), [badQueue, badState]);

    program.write({ [STATE]: "{}", [QUEUE]: { operations: [], rejected: 1 } });
    await program.gets("GET /services/status", { services: {} });
    await program.gets("GET /queue/current", { operations: [], rejected: [] });
    // A file that cannot be read, or cannot be set aside, is never taken for an empty one.
    program.chmod(STATE, 0);
    await program.isRefused("GET /services/status", 500, denied(STATE));
    program.write({ [QUEUE]: badQueue });
    program.chmod("core", 0o555);
    await program.isRefused("GET /queue/current", 500, denied(QUEUE));

    const both = [STATE, QUEUE].map((path) => says(`ROOT/${path}`, `ROOT/${path}.damaged-`));
    await program.stops({
      0: [...both, READY],
      1: [...both, denied(STATE, "GET /services/status"), denied(QUEUE, "GET /queue/current"), "exit 0"],
    });
  },

  async "a start skips bad services, and removes only its own leftovers"(dir) {
    const path = (extension: number | string): string => `extensions/${extension}/services.json`;
    const temporary = (name: string): string => `${name}.7-0123456789ab.tmp`;
    const own = [MASTER_CONFIG, QUEUE, STATE, "extensions/0/config.json"].map(temporary);
    const foreign = ["core/notes.json", "extensions/0/notes.json"].map(temporary);
    // No socket vouches for these pids, so no signal may be sent.
    const records = [`service-a.${NO_PID}`, `supervisor-b.${NO_PID}`, "supervisor-b.sock", "bootstrap-c.sock"];
    const leftovers = [
      ...own,
      "extensions/.incoming/a",
      "extensions/.outgoing/a",
      ...records.map((name) => `${RUN}/${name}`),
    ];
    const program = await Program.begin(
      makeRoot(dir, {
        ...Object.fromEntries(BAD_SERVICES.map(([declared], index) => [path(index), declared])),
        ...Object.fromEntries([...leftovers, ...foreign].map((name) => [name, ""])),
        [`${path("folder")}/a`]: "",
        [path("loop")]: "-> services.json",
        [path(".hidden")]: { b: { entry: "b.js" } },
        "extensions/dangling": "-> nowhere",
        "extensions/circular": "-> circular",
      }),
    );
    await program.gets("GET /services/status", { services: {} });
    const files = filesIn(program.root);
    assert.deepEqual(
      [...leftovers, ...foreign].filter((name) => name in files),
      foreign,
    );
    const complaints = BAD_SERVICES.map(([, field], index) => says(path(index), field));
    await program.stops({
      0: [...complaints, ...["folder", "loop", "circular"].map(path), READY],
      1: ["exit 0"],
    });
  },

  async "a sync follows links, skips what is not an extension, and fails on an unreadable config"(dir) {
    const config = (extension: string): string => `extensions/${extension}/config.json`;
    const settings = { theme: "dark", version: "9", unknown: 1, tool_configs: { print: "not from here" } };
    const full = { enabled: false, source: "store", config: settings };
    const program = await Program.begin(
      makeRoot(dir, {
        [MASTER_CONFIG]: masterConfig({
          extensions: { full, bare: {}, absent: {}, cut: {}, empty: {}, linked: {}, ".hidden": {} },
          tool_configs: { search: { limit: 50 }, unknown: {} },
        }),
        [config("full")]: {
          version: "1",
          theme: "light",
          size: 2,
          tool_configs: { search: { fuzzy: true }, print: 1 },
        },
        [config("bare")]: { theme: "light" },
        [config("cut")]: "{",
        [config("unlisted")]: "{}",
        [config(".hidden")]: "{}",
        "extensions/empty/code.js": "",
        "extensions/file": "",
        "extensions/linked": "-> ../elsewhere",
        "elsewhere/config.json": {},
      }),
    );
    program.chmod(config("full"), 0o600);
    const skipped = [".hidden", "absent", "cut", "empty", "unlisted"];
    await program.gets("POST /config/sync", { success: true, synced: ["bare", "full", "linked"], skipped });
    const tool_configs = { search: { limit: 50 }, print: 1 };
    program.holds(config("full"), {
      version: "1",
      theme: "dark",
      size: 2,
      tool_configs,
      enabled: false,
      source: "store",
    });
    program.holds(config("bare"), { theme: "light", enabled: true, source: "local" });
    assert.equal(statSync(`${program.root}/${config("full")}`).mode & 0o777, 0o600);
    assert.deepEqual(
      ["cut", "unlisted", ".hidden"].map((name) => program.read(config(name))),
      ["{", "{}", "{}"],
    );
    assert.deepEqual(readdirSync(`${program.root}/extensions/empty`), ["code.js"]);

    const unreadable = denied(config("bare"));
    program.chmod(config("bare"), 0);
    await program.isRefused("POST /config/sync", 500, unreadable);
    await program.stops({
      0: [READY],
      1: [says(config("cut"), "JSON"), unreadable, "exit 0"],
    });
  },
};
