import { activityOf } from "./thread";

test.each([
  ["T004 - Fix it - now", "T004", "Fix it - now"],
  ["T004 – Fix it", "T004", "Fix it"],
  ["T004: Fix it - now", "T004", "Fix it - now"],
  ["T004: - Fix it", "T004:", "Fix it"],
  ["My task - Fix it", "My task", "Fix it"],
  ["T004 Fix it", "T004", "Fix it"],
  ["None", undefined, undefined],
])("the heading %j names the task %j", (heading, task, title) => {
  const activity = activityOf(`## Current Task: ${heading}\n`);
  expect([activity?.task, activity?.title]).toEqual([task, title]);
});
