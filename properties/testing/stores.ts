/** Source text for specs of small file stores, which a test makes right or wrong in one way. */
const PRELUDE = `import assert from "node:assert";
import { fork, spawn, spawnSync } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import fsp from "node:fs/promises";
import http from "node:http";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { defineModel, defineScenario, fc } from "powercut";
const text = (file, fallback) => {
  try { return fs.readFileSync(file, "utf8"); } catch (error) { if (error.code === "ENOENT") return fallback; throw error; }
};
const load = (file, fallback) => JSON.parse(text(file, JSON.stringify(fallback)));
const sync = (path) => { const fd = fs.openSync(path, "r"); try { fs.fsyncSync(fd); } finally { fs.closeSync(fd); } };
const save = (file, value) => {
  const tmp = file + "." + process.pid + ".tmp";
  fs.writeFileSync(tmp, JSON.stringify(value));
  sync(tmp);
  fs.renameSync(tmp, file);
  sync(file.replace(/[^/]*$/, "."));
};
const syncAsync = async (path) => { const handle = await fsp.open(path); try { await handle.sync(); } finally { await handle.close(); } };
const upload = async (dir, name, body = "the text of " + name) => {
  await fsp.writeFile(dir + "/" + name + ".tmp", body);
  await syncAsync(dir + "/" + name + ".tmp");
  await fsp.rename(dir + "/" + name + ".tmp", dir + "/" + name);
  await syncAsync(dir);
};
const names = (dir) => fs.readdirSync(dir).filter((name) => !name.endsWith(".tmp")).sort();
const files = (dir) => Object.fromEntries(names(dir).map((name) => [name, text(dir + "/" + name)]));
const update = (dir, key, value) => save(dir + "/db", { ...load(dir + "/db", {}), [key]: value });
const CRASHES = { kill: "durable", powerLoss: "durable" };`;

/** By default it recovers the JSON in the file `db`. */
export const storeScenario = (keys: string, top = "") => `${PRELUDE}
${top};
export default defineScenario({ name: "store", recover: ({ dir }) => load(dir + "/db", {}), ...{ ${keys} } });
`;

/** A model of what `open` returns: `set(key, value)` and `all()`. By default they use the file `db`. */
export const storeModel = (keys: string, top = "") => `${PRELUDE}
const plain = (dir) => ({ set: (key, value) => update(dir, key, value), all: () => load(dir + "/db", {}) });
const key = fc.constantFrom("a", "b", "c");
const set = {
  args: { key, value: fc.nat(99) },
  run: async (store, { key, value }) => void (await store.set(key, value)),
  model: (state, { key, value }) => void (state[key] = value),
};
${top};
export default defineModel({
  name: "store",
  initial: () => ({}),
  open: ({ dir }) => plain(dir),
  commands: (command) => ({ set: command(set) }),
  observe: { run: (store) => store.all(), model: (state) => state },
  ...{ ${keys} },
});
`;
