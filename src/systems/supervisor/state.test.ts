import { mergeState, readState } from "./state";
import { makeRoot } from "./testing/root";

test("a change is merged into its service's entry alone", () => {
  const { layout } = makeRoot();
  mergeState(layout, "__proto__", { pid: 1, status: "running" });
  mergeState(layout, "b", { port: 2 });
  mergeState(layout, "__proto__", { status: "failed" });
  expect(Object.entries(readState(layout).services)).toEqual([
    ["__proto__", { pid: 1, status: "failed" }],
    ["b", { port: 2 }],
  ]);
});

test.each(["", '{"services":{', "null", "[]", "{}", '{"services":{"a":1}}'])("%j is set aside", (text) => {
  const { layout, list, read } = makeRoot({ "supervisor/state.json": text });
  expect(readState(layout)).toEqual({ services: {} });
  const aside = list("supervisor").filter((name) => name.startsWith("state.json.damaged-"));
  expect(aside.map((name) => read(`supervisor/${name}`))).toEqual([text]);
  expect(console.error).toHaveBeenCalledWith(expect.stringContaining("state.json is damaged"));
});
