import fs from "node:fs";
import path from "node:path";
import { parse } from "acorn";
import { onOriginalLines } from "./debugging";
import { lower } from "./lower";

const treeOf = (code: string) =>
  JSON.stringify(parse(code, { ecmaVersion: "latest", sourceType: "module" }), (key, value) =>
    key === "start" || key === "end" ? undefined : typeof value === "bigint" ? `${value}n` : value,
  );

const AWKWARD = `#!/usr/bin/env node
interface Gone {
  a: number;
}

enum Colour { Red, Green }
/*! a comment that
    esbuild keeps */
export function* tricky(items: number[], tag: any) {
  const first = 1; const second = "line 10";
  const text = tag\`a
  \${
    first
  }\\u\`;
  yield (
    first
  );
  const add = async (
    a: number,
  ): Promise<number> => a;
  items
    .map((item) => item + 1)
    .push(23);
  if (text) throw (
    new Error(second)
  );
  return (
    [add, Colour.Red]
  );
}
export const last = "line 31";
`;

test("each statement is on the line that it came from", () => {
  const lines = onOriginalLines(lower("a.ts", AWKWARD, "ts", {})).code.split("\n");
  const lineOf = (text: string) => lines.findIndex((line) => line.includes(text)) + 1;
  expect(['"line 10"', "push(23)", '"line 31"'].map(lineOf)).toEqual([10, 23, 31]);
});

test("the program is the same", () => {
  const neighbours = ["unit.ts", "debugging.ts", "tsconfig.ts"].map((name) =>
    fs.readFileSync(path.join(__dirname, name), "utf8"),
  );
  for (const source of [AWKWARD, AWKWARD.replaceAll("\n", "\r\n"), ...neighbours]) {
    const lowered = lower("a.ts", source, "ts", {});
    const { code } = onOriginalLines(lowered);
    expect(code).not.toBe(lowered.code);
    expect(treeOf(code)).toBe(treeOf(lowered.code));
  }
});
