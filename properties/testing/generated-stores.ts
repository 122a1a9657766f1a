/** Small key-value stores, put together from correct parts and at most one broken one, so that their verdict is known. */
import fc from "fast-check";

type Promised = "durable" | "prefix" | undefined;

export interface Design {
  /** `rename` replaces a JSON file; `append` adds lines with checksums to a log. */
  write: "rename" | "append";
  api: "sync" | "promises";
  onError: "throw" | "wrap" | "exit";
  processes: number;
  survives: { kill: Promised; powerLoss: Promised; ioError: Promised };
  defect: keyof typeof DEFECTS;
}

interface Defect {
  fits?: (design: Design) => boolean;
  /** Whether it breaks one of the design's promises. Otherwise it is a shortcut that those promises allow. */
  shows: (design: Design) => boolean;
}

const promises = ({ survives }: Design) => Object.values(survives).filter(Boolean);
const always = () => true;
const renames = ({ write }: Design) => write === "rename";
const shared = ({ processes }: Design) => processes > 1;
const onErrors = ({ survives }: Design) => survives.ioError !== undefined;
const earlyAck: Defect = { fits: (design) => !shared(design), shows: (design) => promises(design).includes("durable") };

const DEFECTS = {
  none: { shows: () => false },
  writesInPlace: { fits: renames, shows: always },
  unlinksFirst: { fits: renames, shows: always },
  exclusiveTempFile: { fits: renames, shows: always },
  noFileSync: {
    shows: (design) => (renames(design) ? !!design.survives.powerLoss : design.survives.powerLoss === "durable"),
  },
  noFolderSync: { fits: renames, shows: ({ survives }) => survives.powerLoss === "durable" },
  acksBeforeTimer: earlyAck,
  acksBeforeImmediate: earlyAck,
  swallowsErrors: { shows: onErrors },
  ignoresShortWrites: { shows: onErrors },
  typoInCatch: { shows: onErrors },
  noLock: { fits: shared, shows: always },
  checksThenLocks: { fits: shared, shows: always },
  lockNeverExpires: { fits: ({ survives }) => !!(survives.kill ?? survives.powerLoss), shows: always },
} satisfies Record<string, Defect>;

const promised = fc.constantFrom<Promised>("durable", "durable", "prefix", undefined, undefined);
const defectOf = (design: Design): Defect => DEFECTS[design.defect];

export const designs: fc.Arbitrary<Design> = fc
  .record<Design>({
    write: fc.constantFrom("rename", "rename", "append"),
    api: fc.constantFrom("sync", "promises"),
    onError: fc.constantFrom("throw", "wrap", "exit"),
    processes: fc.constantFrom(1, 1, 2),
    survives: fc.record({ kill: promised, powerLoss: promised, ioError: promised }),
    defect: fc.constantFrom("none", "none", ...(Object.keys(DEFECTS) as Design["defect"][])),
  })
  .filter((design) => promises(design).length > 0 && (defectOf(design).fits?.(design) ?? true))
  .filter((design) => !shared(design) || (renames(design) && !promises(design).includes("prefix")));

export const verdictOf = (design: Design) => (defectOf(design).shows(design) ? "fail" : "pass");

function storeSource(design: Design) {
  const { write, api, onError, defect } = design;
  const unless = (broken: Design["defect"], code: string, otherwise = "") => (defect === broken ? otherwise : code);
  const call = (name: string, args: string) =>
    api === "sync" ? `fs.${name}Sync(${args})` : `(await promisify(fs.${name})(${args}))`;
  const put = (file: string, flags: string, text: string, synced = true) =>
    `await using(${file}, "${flags}", async (fd) => {
      ${call(defect === "ignoresShortWrites" ? "write" : "writeFile", `fd, ${text}`)};
      ${synced ? call("fsync", "fd") : ""};
    });`;
  const locks: Partial<Record<Design["defect"], string>> = {
    noLock: "return work();",
    checksThenLocks: `if (fs.existsSync(dir + "/lock")) throw busy();
      fs.writeFileSync(dir + "/lock", "");
      try { return await work(); } finally { fs.rmSync(dir + "/lock", { force: true }); }`,
    lockNeverExpires: `try { fs.mkdirSync(dir + "/lock"); } catch (error) { throw error.code === "EEXIST" ? busy() : error; }
      try { return await work(); } finally { fs.rmdirSync(dir + "/lock"); }`,
  };
  // A port is a lock that dies with its owner.
  const portLock = `const server = net.createServer().listen(4000);
    await once(server, "listening").catch(() => Promise.reject(busy()));
    try { return await work(); } finally { server.close(); }`;
  const handlers = {
    throw: "throw error;",
    wrap: 'throw new Error("could not save", { cause: error });',
    exit: "process.exit(1);",
  };
  const handler = { swallowsErrors: "", typoInCatch: "throw new Error(err.message);" }[defect as string];
  const delay = { acksBeforeTimer: "setTimeout", acksBeforeImmediate: "setImmediate" }[defect as string];
  const replace = (text: string) => `
    ${put('file + ".tmp"', unless("exclusiveTempFile", "w", "wx"), text, write === "append" || defect !== "noFileSync")}
    ${unless("unlinksFirst", "", call("unlink", "file"))};
    ${call("rename", 'file + ".tmp", file')};
    ${unless("noFolderSync", `await using(dir, "r", async (fd) => ${call("fsync", "fd")})`)};`;
  const formats = {
    rename: "const encode = JSON.stringify, decode = JSON.parse;",
    append: `const digest = (text) => createHash("sha1").update(text).digest("hex");
      const encode = (data) => JSON.stringify(data) + " " + digest(JSON.stringify(data)) + "\\n";
      const decode = (log) => {
        const lines = log.split("\\n").map((line) => line.split(" "));
        const whole = lines.slice(0, lines.findIndex(([text, sum]) => sum !== digest(text)));
        return Object.assign({}, ...whole.map(([text]) => JSON.parse(text)));
      };`,
  };
  const change = "encode({ ...(await read()), [key]: value })";
  const saves = {
    rename: `const text = ${change}; ${unless("writesInPlace", replace("text"), put("file", "w", "text"))}`,
    // The log's end may be torn or unsynced, unless this process has just written it.
    append: `if (!clean) { const text = encode(await read()); ${replace("text")} }
      clean = false;
      ${put("file", "a", "encode({ [key]: value })", defect !== "noFileSync")}
      clean = true;`,
  };
  return `import assert from "node:assert";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { defineModel, defineScenario, fc } from "powercut";
${formats[write]}
const busy = () => Object.assign(new Error("busy"), { code: "ELOCKED" });
async function using(path, flags, use) {
  const fd = ${call("open", "path, flags")};
  try { await use(fd); } finally { ${call("close", "fd")}; }
}
function open(dir) {
  const file = dir + "/db";
  let clean = false, queue = Promise.resolve();
  const unsaved = {};
  const read = async () => (fs.statSync(file, { throwIfNoEntry: false }) ? decode(${call("readFile", 'file, "utf8"')}) : {});
  const locked = async (work) => { ${locks[defect] ?? (shared(design) ? portLock : "return work();")} };
  const save = (key, value) => locked(async () => {
    try { ${saves[write]} } catch (error) { ${handler ?? handlers[onError]} }
  });
  const later = (key, value) => {
    unsaved[key] = value;
    ${delay}(() => (queue = queue.then(() => save(key, value))), 50);
  };
  return { set: ${delay ? "later" : "save"}, all: async () => ({ ...(await read()), ...unsaved }) };
}
const common = {
  name: "generated",
  setup: ({ dir }) => fs.writeFileSync(dir + "/db", encode({ old: 0 })),
  processes: ${design.processes},
  survives: ${JSON.stringify(design.survives)},
};`;
}

export const modelOf = (design: Design) => `${storeSource(design)}
export default defineModel({
  ...common,
  initial: () => ({ old: 0 }),
  open: ({ dir }) => open(dir),
  commands: (command) => ({
    set: command({
      args: { key: fc.constantFrom("a", "b", "c"), value: fc.nat(99) },
      run: async (store, { key, value }) => void (await store.set(key, value)),
      model: (state, { key, value }) => void (state[key] = value),
    }),
  }),
  observe: { run: (store) => store.all(), model: (state) => state },
  refusals: ["ELOCKED"],
});
`;

export const scenarioOf = (design: Design) => `${storeSource(design)}
export default defineScenario({
  ...common,
  async workload({ dir, ack, process }) {
    const store = open(dir);
    for (const key of ["a" + process, "b" + process]) {
      for (let tries = 1; ; tries++) {
        try { await store.set(key, 1); break; } catch (error) { if (error.code !== "ELOCKED") throw error; }
        if (tries === 5) return;
        await sleep(20);
      }
      ack();
    }
  },
  recover: ({ dir }) => open(dir).all(),
  ${shared(design) ? 'check: (view, { acked }) => assert("old" in view && Object.keys(view).length > acked),' : ""}
});
`;
