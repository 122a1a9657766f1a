import fs from "node:fs";
import type { Layout } from "./files";
import { assignPort, createMasterConfigIfNew, readMasterConfig } from "./master-config";
import { makeRoot } from "./testing/root";

const MASTER = "core/master_config.json";
const assign = (layout: Layout, name: string, more = {}) =>
  assignPort(layout, { kind: "extensions", name, requiresPort: true, reserved: 9999, ...more });

test("a name takes the lowest port that neither a name of either kind nor the supervisor has", () => {
  const { layout, editMaster } = makeRoot();
  editMaster({ port_assignments: { extensions: { a: 5201, b: null }, services: { "c.d": 5202 } } });
  expect(["x", "y", "x"].map((name) => assign(layout, name, { reserved: 5203 }))).toEqual([5200, 5204, 5200]);
});

test("requiresPort false keeps a port that is there, and a name without one can get one later", () => {
  const { layout } = makeRoot();
  const ports = [false, true, false].map((requiresPort) => assign(layout, "a", { requiresPort }));
  expect(ports).toEqual([null, 5200, 5200]);
});

test("names that objects inherit are names like any other", () => {
  const { layout } = makeRoot();
  expect(["__proto__", "constructor", "__proto__"].map((name) => assign(layout, name))).toEqual([5200, 5201, 5200]);
  expect(Object.keys(readMasterConfig(layout).port_assignments.extensions)).toEqual(["__proto__", "constructor"]);
});

test("the last port is handed out, and then exhaustion is an error that changes nothing", () => {
  const { layout, editMaster, read } = makeRoot();
  const extensions = Object.fromEntries(Array.from({ length: 99 }, (_, index) => [`e${index}`, 5200 + index]));
  editMaster({ port_assignments: { extensions, services: {} } });
  expect(assign(layout, "last")).toBe(5299);
  const before = read(MASTER);
  expect(() => assign(layout, "more")).toThrow("5200-5299, are exhausted");
  expect(read(MASTER)).toBe(before);
  expect(assign(layout, "e0")).toBe(5200);
});

test("a file with a BOM, CRLF and keys of its owner's works, and keeps the keys", () => {
  const { layout, editMaster, read, write } = makeRoot();
  editMaster({ mine: [1] });
  write(MASTER, `\uFEFF${read(MASTER).replaceAll(",", ",\r\n")}\r\n`);
  expect(assign(layout, "a")).toBe(5200);
  expect(JSON.parse(read(MASTER)).mine).toEqual([1]);
});

test.each([
  [{ extensions: [] }, "extensions is not an object"],
  [{ extensions: { a: 1 } }, "extensions.a is not an object"],
  [{ extensions: { a: { config: null } } }, "extensions.a.config is not an object"],
  [{ tool_configs: null }, "tool_configs is not an object"],
  [{ port_assignments: 1 }, "port_assignments is not an object"],
  [{ port_assignments: { extensions: {} } }, "port_assignments.services is not an object"],
  [{ port_assignments: { extensions: { a: "5200" }, services: {} } }, "the port of a"],
  [{ port_assignments: { extensions: { a: 1 }, services: { "b.c": 1 } } }, "a and b.c share the port 1"],
])("%j is refused and left as it is", (change, message) => {
  const { layout, editMaster, read } = makeRoot();
  editMaster(change);
  const before = read(MASTER);
  expect(() => createMasterConfigIfNew(layout)).toThrow(message);
  expect(read(MASTER)).toBe(before);
});

test("a lost config is not taken for a first start", () => {
  const { layout } = makeRoot({ "supervisor/state.json": { services: {} } });
  fs.rmSync(layout.masterConfig);
  expect(() => createMasterConfigIfNew(layout)).toThrow("master_config.json is missing");
});
