// Files that were damaged, edited by hand or left by a crash. Nothing is cached, so one supervisor can meet many.
import assert from "node:assert/strict";
import { readdirSync, rmSync, statSync } from "node:fs";
import { MASTER_CONFIG, NO_PID, QUEUE, RUN, STATE, assigning, filesIn, makeRoot, masterConfig } from "./prepared";
import { READY, Trial, denied } from "./trial";
import type { Case } from "./trial";

const damaged = (path: string, fault: string): string =>
  `ROOT/${path} is damaged: ${fault}. Mend it, or restore it from a copy`;
const setAside = (path: string, fault: string): string =>
  `${damaged(path, fault)}. It is set aside as ROOT/${path}.damaged-TOKEN, and an empty one takes its place`;
const notAFile = (path: string): string => `ROOT/${path} is not a file, and is left out`;

/** A sound master config with this JSON in it. */
const holding = (json: string): string => JSON.stringify(masterConfig({ luna: "?" })).replace('"?"', json);

const LONG = "9007199254740993";

const BAD_CONFIGS: [contents: string | object, fault: string][] = [
  [[], "it is not a JSON object"],
  [Buffer.from(holding('"é"'), "latin1"), "it is not UTF-8"],
  [holding(`["a\\"bc\\\\", ${LONG}, "d"]`), `the number ${LONG} is too long to be kept exactly, and needs quotes`],
  [masterConfig({ extensions: null }), "extensions is not an object"],
  [masterConfig({ tool_configs: [] }), "tool_configs is not an object"],
  [masterConfig({ port_assignments: 1 }), "port_assignments is not an object"],
  [masterConfig({ extensions: { a: true } }), "extensions.a is not an object"],
  [masterConfig({ extensions: { a: { config: 1 } } }), "extensions.a.config is not an object"],
  [assigning({}, null), "port_assignments.services is not an object"],
  [assigning({ a: "5200" }), "the port of a is neither null nor a number from 1 to 65535"],
  [assigning({ a: 5200 }, { "b.c": 5200 }), "a and b.c share the port 5200"],
];

/** Long runs of digits that are text, a fraction, or a whole number that can be kept. */
const HARMLESS_DIGITS = `["${LONG}", "a ${LONG} \\"b ${LONG} \\n c ${LONG}", 0.${LONG}1, ${LONG}.5, 9007199254740991]`;

const OUTSIDE = "b.entry is not a path inside the extension";
const NO_PATH = "b.health_check is not a path such as /health";

const BAD_SERVICES: [declared: object, fault: string][] = [
  [{ "b.c": { entry: "b.js" } }, 'the name "b.c" has more than letters, digits, "_" and "-"'],
  [{ b: null }, "b is not an object"],
  [{ b: {} }, OUTSIDE],
  [{ b: { entry: "../3b/b.js" } }, OUTSIDE],
  [{ b: { entry: "b\0.js" } }, OUTSIDE],
  [{ b: { entry: "b.js", requires_port: 1 } }, "b.requires_port is not true or false"],
  [{ b: { entry: "b.js", health_check: "/a b" } }, NO_PATH],
  [{ b: { entry: "b.js", health_check: "a/b" } }, NO_PATH],
  [{ b: { entry: "b.js", health_check: ["/a"] } }, NO_PATH],
];

export const DAMAGE: Record<string, Case> = {
  async masterConfigEdited(dir) {
    const trial = await Trial.begin(makeRoot(dir, { [MASTER_CONFIG]: `\uFEFF${holding(HARMLESS_DIGITS)}` }));
    const logged: string[] = [];
    const fails = async (error: string): Promise<void> => {
      await trial.isRefused("GET /ports", 500, error);
      logged.push(`GET /ports: ${error}`);
    };
    for (const [contents, fault] of BAD_CONFIGS) {
      trial.write({ [MASTER_CONFIG]: contents });
      await fails(damaged(MASTER_CONFIG, fault));
    }
    trial.chmod(MASTER_CONFIG, 0);
    await fails(denied("open", MASTER_CONFIG));
    rmSync(`${trial.root}/${MASTER_CONFIG}`);
    await fails(
      `ROOT/${MASTER_CONFIG} is missing. Restore it, or remove ROOT/${STATE} to start with no ports assigned`,
    );
    await trial.stops({ 0: [READY], 1: [...logged, "exit 0"] });
  },

  async stateAndQueueSetAside(dir) {
    const [badState, badQueue] = ['{"services":{"a":{},"b":1}}', '{"operations":{}}'];
    const root = makeRoot(dir, { [MASTER_CONFIG]: masterConfig(), [STATE]: badState, [QUEUE]: badQueue });
    const trial = await Trial.begin(root);
    const kept = Object.entries(filesIn(root)).filter(([name]) => name.includes(".damaged-"));
    assert.deepEqual(kept.map(([, text]) => text).sort(), [badQueue, badState]);

    trial.write({ [STATE]: "{}", [QUEUE]: { operations: [], rejected: 1 } });
    await trial.gets("GET /services/status", { services: {} });
    await trial.gets("GET /queue/current", { operations: [], rejected: [] });
    // A file that cannot be read, or cannot be set aside, is never taken for an empty one.
    const [unreadable, stuck] = [denied("open", STATE), `${denied("rename", QUEUE)} -> 'ROOT/${QUEUE}.damaged-TOKEN'`];
    trial.chmod(STATE, 0);
    await trial.isRefused("GET /services/status", 500, unreadable);
    trial.write({ [QUEUE]: badQueue });
    trial.chmod("core", 0o555);
    await trial.isRefused("GET /queue/current", 500, stuck);

    const both = [
      setAside(STATE, "services is not an object of objects"),
      setAside(QUEUE, "operations or rejected is not an array"),
    ];
    await trial.stops({
      0: [...both, READY],
      1: [...both, `GET /services/status: ${unreadable}`, `GET /queue/current: ${stuck}`, "exit 0"],
    });
  },

  async badServicesAndLeftovers(dir) {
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
    const trial = await Trial.begin(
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
    await trial.gets("GET /services/status", { services: {} });
    const files = filesIn(trial.root);
    assert.deepEqual(
      [...leftovers, ...foreign].filter((name) => name in files),
      foreign,
    );
    const complaints = BAD_SERVICES.map(([, fault], index) => damaged(path(index), fault));
    await trial.stops({
      0: [...complaints, ...["folder", "loop", "circular"].map(path).map(notAFile), READY],
      1: ["exit 0"],
    });
  },

  async configSync(dir) {
    const config = (extension: string): string => `extensions/${extension}/config.json`;
    const settings = { theme: "dark", version: "9", unknown: 1, tool_configs: { print: "not from here" } };
    const full = { enabled: false, source: "store", config: settings };
    const trial = await Trial.begin(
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
    trial.chmod(config("full"), 0o600);
    const skipped = [".hidden", "absent", "cut", "empty", "unlisted"];
    await trial.gets("POST /config/sync", { success: true, synced: ["bare", "full", "linked"], skipped });
    const tool_configs = { search: { limit: 50 }, print: 1 };
    trial.holds(config("full"), {
      version: "1",
      theme: "dark",
      size: 2,
      tool_configs,
      enabled: false,
      source: "store",
    });
    trial.holds(config("bare"), { theme: "light", enabled: true, source: "local" });
    assert.equal(statSync(`${trial.root}/${config("full")}`).mode & 0o777, 0o600);
    assert.deepEqual(
      ["cut", "unlisted", ".hidden"].map((name) => trial.read(config(name))),
      ["{", "{}", "{}"],
    );
    assert.deepEqual(readdirSync(`${trial.root}/extensions/empty`), ["code.js"]);

    const unreadable = denied("open", config("bare"));
    trial.chmod(config("bare"), 0);
    await trial.isRefused("POST /config/sync", 500, unreadable);
    await trial.stops({
      0: [READY],
      1: [damaged(config("cut"), "it is not valid JSON (WHY)"), `POST /config/sync: ${unreadable}`, "exit 0"],
    });
  },
};
