import fs from "node:fs";
import { servicesOf, syncConfigs } from "./extensions";
import { makeRoot } from "./testing/root";

test("a sync copies known keys, enabled, source and shared tools whole, and never the version", () => {
  const { layout, editMaster, read } = makeRoot({
    "extensions/notes/config.json": {
      version: "1",
      theme: "light",
      size: 1,
      tool_configs: { search: { limit: 5, fuzzy: true }, print: { color: true } },
    },
  });
  editMaster({
    extensions: { notes: { enabled: false, source: "s", config: { version: "9", theme: null, unknown: 1 } } },
    tool_configs: { search: { limit: 50 }, other: {} },
  });
  expect(syncConfigs(layout)).toEqual({ synced: ["notes"], skipped: [] });
  expect(JSON.parse(read("extensions/notes/config.json"))).toEqual({
    version: "1",
    theme: null,
    size: 1,
    tool_configs: { search: { limit: 50 }, print: { color: true } },
    enabled: false,
    source: "s",
  });
});

test("what is damaged, on one side only or outside the extensions folder is skipped and untouched", () => {
  const files = { "extensions/bad/config.json": "{", "extensions/alone/config.json": "{}", "core/config.json": "{}" };
  const { layout, editMaster, read } = makeRoot({ ...files, "extensions/good/config.json": {} });
  editMaster({ extensions: { bad: {}, good: {}, gone: {}, "../core": {} } });
  expect(syncConfigs(layout)).toEqual({ synced: ["good"], skipped: ["../core", "alone", "bad", "gone"] });
  for (const [name, text] of Object.entries(files)) expect(read(name)).toBe(text);
});

test("a service needs only an entry", () => {
  const { layout, at } = makeRoot({ "extensions/a/services.json": { b: { entry: "b.js" } } });
  expect(servicesOf(layout, "a")).toEqual([
    {
      name: "a.b",
      folder: at("extensions/a"),
      entry: at("extensions/a/b.js"),
      requiresPort: true,
      healthCheck: "/health",
    },
  ]);
});

test.each([
  [{ "b.c": { entry: "b.js" } }, '"b.c"'],
  [{ b: null }, "b is not an object"],
  [{ b: {} }, "b.entry"],
  [{ b: { entry: "../a2/b.js" } }, "b.entry"],
  [{ b: { entry: "b.js", requires_port: "no" } }, "b.requires_port"],
  [{ b: { entry: "b.js", health_check: "/a b" } }, "b.health_check"],
])("the services %j are reported and left out", (services, message) => {
  const { layout } = makeRoot({ "extensions/a/services.json": services });
  expect(servicesOf(layout, "a")).toEqual([]);
  expect(console.error).toHaveBeenCalledWith(expect.stringContaining(message));
});

test("a config that could not be written back as it is is skipped, and a private one stays private", () => {
  const { layout, editMaster, at, read } = makeRoot({
    "extensions/long/config.json": '{"channel":1234567890123456789}',
    "extensions/latin/config.json": "",
    "extensions/quoted/config.json": '{"channel":"\\"1234567890123456789","third":0.3333333333333333333}',
  });
  fs.writeFileSync(at("extensions/latin/config.json"), '{"name":"José"}', "latin1");
  fs.chmodSync(at("extensions/quoted/config.json"), 0o600);
  editMaster({ extensions: { long: {}, latin: {}, quoted: {} } });
  expect(syncConfigs(layout)).toEqual({ synced: ["quoted"], skipped: ["latin", "long"] });
  expect(read("extensions/long/config.json")).toContain("1234567890123456789");
  expect(fs.statSync(at("extensions/quoted/config.json")).mode & 0o777).toBe(0o600);
});

test("a folder in place of services.json declares no service", () => {
  expect(servicesOf(makeRoot({ "extensions/odd/services.json/file": "" }).layout, "odd")).toEqual([]);
});
