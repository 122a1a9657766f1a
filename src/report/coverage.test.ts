import type { Coverage, Gap } from "../types/coverage";
import { tellCoverage } from "./coverage";

const NOTHING: Coverage = { commands: [], faults: [], blocks: 0, blocksRun: 0, gaps: [], situations: [] };
const gap = (line: number, kind: Gap["kind"]): Gap => ({
  file: "a.ts",
  line,
  lastLine: line === 9 ? 12 : line,
  kind,
  text: "x\u001b",
});

test("many gaps take a few lines, and 100% means all", () => {
  const gaps = [gap(1, "catch"), gap(9, "catch"), gap(20, "catch"), gap(30, "catch"), gap(2, "branch")];
  expect(tellCoverage({ ...NOTHING, blocks: 2000, blocksRun: 1995, gaps })).toEqual([
    "ran 1,995 of 2,000 blocks of code (99%)",
    "never ran  a.ts:1     catch: x\\u001b",
    "never ran  a.ts:9-12  catch: x\\u001b",
    "never ran  a.ts:20    catch: x\\u001b",
    "never ran  2 more, with 1 catch block: see the HTML report",
  ]);
});

test("a spec with no code of its own and no faults has nothing to tell", () => {
  expect(tellCoverage(NOTHING)).toEqual([]);
});
