import path from "node:path";
import { isChosen, parsePatterns } from "./patterns";

test.each([
  ["src", "src/a/b.ts", 1, true],
  ["src", "src-old/b.ts", 1, false],
  ["x/*.ts", "x/a/b.ts", 1, false],
  ["x/**/*.{js,ts}", "x/b.ts", 1, true],
  ["x/a+(1).ts", "x/a+(1).ts", 1, true],
  ["x/[id]/(group)/*.ts", "x/[id]/(group)/page.ts", 1, true],
  ["x/[id]/*.ts", "x/i/page.ts", 1, false],
  ["x/?/*", "x/a/.hidden/b.ts", 1, true],
  ["../x y/@a/$b^/*.ts", "../x y/@a/$b^/c.ts", 1, true],
  ["!x/log.ts", "x/kv.ts", 1, true],
  ["x, !x/log.ts", "x/log.ts", 1, false],
  ["x/kv.ts:10-20", "x/kv.ts", 20, true],
  ["x/kv.ts:10-20", "x/kv.ts", 21, false],
  ["!x/kv.ts:10", "x/kv.ts", 11, true],
])("--mutate %s chooses %s:%d: %s", (list, file, line, chosen) => {
  expect(isChosen(parsePatterns(list), path.resolve(file), line)).toBe(chosen);
});

test("wildcards in the name of the working folder are plain characters", () => {
  const cwd = jest.spyOn(process, "cwd").mockReturnValue(path.resolve("/{a,b} (1)/[c]*"));
  const patterns = parsePatterns(path.resolve(process.cwd(), "x/*.ts"));
  cwd.mockRestore();
  expect(isChosen(patterns, path.resolve("/{a,b} (1)/[c]*/x/kv.ts"))).toBe(true);
  expect(isChosen(patterns, path.resolve("/a (1)/[c]d/x/kv.ts"))).toBe(false);
});
