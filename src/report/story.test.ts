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
