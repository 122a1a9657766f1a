import { inspect } from "node:util";
import { Output } from "./output";

function shown(...texts: string[]): string[] {
  const output = new Output();
  for (const text of texts) output.add(output, text);
  return output.finish();
}

const FRAMES = Array.from({ length: 30 }, (_, line) => `    at save (/app/store.js:${line}:1)\n`).join("");

test("a long stack does not push out its message", () => {
  expect(shown("starting\n", `Error: no room\n${FRAMES}\nNode.js v24.1.0\n`)).toEqual([
    "starting",
    "Error: no room",
    "    at save (/app/store.js:0:1)",
  ]);
});

test("nor do the error's properties and causes", () => {
  const error = Object.assign(new RangeError("too late", { cause: new Error("inner") }), {
    request: Array.from({ length: 90 }, (_, id) => ({ id, note: "x".repeat(60) })),
  });
  const lines = shown(`${inspect(error)}\n`);
  expect([lines.length, ...lines.slice(0, 2)]).toEqual([10, "RangeError: too late", "..."]);
});

test("colours, tabs and overwritten text are left out, and a long line keeps its start", () => {
  expect(shown("\x1b[3", "1mfailed\x1b[39m\tnow\r\n", "10%\r99%\n", `first ${"x".repeat(9000)}`)).toEqual([
    "failed  now",
    "99%",
    expect.stringMatching(/^first x{494}\.\.\.$/),
  ]);
});

test("a stack is shown by the program's first frame, not by the simulation's", () => {
  const simulated = `    at systemError (${require.resolve("../../node/fs/errors")}:1:1)\n`;
  expect(shown(`Error: ENOENT\n${simulated}${FRAMES}`)).toEqual(["Error: ENOENT", "    at save (/app/store.js:0:1)"]);
});

test("the unfinished lines of two processes stay apart", () => {
  const [output, one, two] = [new Output(), {}, {}];
  output.add(one, "a");
  output.add(two, "b\n");
  output.add(one, "c\n");
  expect(output.finish()).toEqual(["b", "ac"]);
});
