import { setImmediate as turn } from "node:timers/promises";
import { sideBySide } from "./side-by-side";

/** Each item is how many turns it takes. A negative one then throws. */
async function run(items: number[], lanes: number) {
  const [events, results]: [string[], unknown[]] = [[], []];
  async function work(turns: number, index: number) {
    events.push(`begin ${index}`);
    for (let left = Math.abs(turns); left > 0; left--) await turn();
    events.push(`end ${index}`);
    if (turns < 0) throw new Error(`item ${index}`);
    return index;
  }
  try {
    for await (const result of sideBySide(items, lanes, work, () => false)) results.push(result);
  } catch (error) {
    results.push((error as Error).message);
  }
  return { events, results };
}

test("a lane goes on while an earlier item is slow, and the results stay in order", async () => {
  expect(await run([9, 1, 1], 2)).toEqual({
    events: ["begin 0", "begin 1", "end 1", "begin 2", "end 2", "end 0"],
    results: [0, 1, 2],
  });
});

test("an error comes after the results before it, and nothing more is begun", async () => {
  const { events, results } = await run([9, -1, 1], 2);
  expect(results).toEqual([0, "item 1"]);
  expect(events).not.toContain("begin 2");
});
