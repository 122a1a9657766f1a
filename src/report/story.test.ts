import type { Reported } from "../types/result";
import type { Story, StoryLine } from "../types/story";
import { PLAIN, tellFailure } from "./story";

const step = (process: number, title: string): StoryLine => ({ kind: "heading", process, title, status: "returned" });

function tell(story: Partial<Story>, failure: Partial<Reported["failure"]> = {}) {
  const reported: Reported = {
    failure: { kind: "wrong-state", signature: "", headline: "wrong", allowed: [], actual: "1", notes: [], ...failure },
    story: { processes: 1, lines: [], disk: [], hints: [], output: [], thrownAt: [], ...story },
    plan: { seed: 1, fs: "posix", steps: [] },
    promises: {},
    foundAtRun: 1,
    saved: undefined,
  };
  return tellFailure("spec", reported, { paint: PLAIN, patch: undefined }).split("\n").slice(1);
}

test("a child's lane has its program's name, which cannot act on the terminal", () => {
  const [titles] = tell({ processes: 2, children: { 1: "\x1b[2Jserver.js" }, lines: [step(0, "a"), step(1, "b")] });
  expect(titles).toMatch(/^ +process 0 +\| +\\u001b\[2Jserver\.js +\|$/);
});

test("a story that uses one of several processes has no lanes", () => {
  const title = `put ${"x ".repeat(40)}x`;
  expect(tell({ processes: 3, lines: [step(2, title)] })[0]).toBe(`     ${title}  returned`);
});

test("a child that only starts and ends gets no lane, and what was sent is never among the calls left out", () => {
  const call = (name: string): StoryLine => ({ kind: "call", process: 0, name, target: "x", result: "" });
  const started: StoryLine = { kind: "remark", process: 1, text: "starts as pid 7" };
  const lines = [step(0, "a"), call("spawn"), started, call("send"), ...Array.from({ length: 40 }, () => call("stat"))];
  const told = tell({ processes: 2, children: { 1: "git.js" }, lines }).map((line) => line.trim().replace(/ +/g, " "));
  expect(told.slice(0, 5)).toEqual(["a returned", "spawn x", "git.js starts as pid 7", "send x", "... 34 calls"]);
});

test("the disk says what each entry is", () => {
  const disk = (["file", "directory", "symlink", "socket"] as const).map((type) => ({ path: type[1]!, type, size: 3 }));
  expect(tell({ disk })).toContain("  disk     i 3 B, i/, y (a link), o (a socket)");
});

test("a long allowed value is wrapped, under its assumption", () => {
  const value = `{ a: '${"x".repeat(60)}', b: '${"y".repeat(60)}' }`;
  expect(tell({}, { allowed: [{ value, when: "if step 1 happened" }] }).slice(1, 4)).toEqual([
    "  allowed  if step 1 happened:",
    `           { a: '${"x".repeat(60)}',`,
    `             b: '${"y".repeat(60)}' }`,
  ]);
});
