import { fuzz } from "./testing/cli";

test("a bug that needs one command many times, and another never, is found", () => {
  const { test } = fuzz("bench/bugs/queue.model.js", ["--runs", "10000"]);
  expect(test.status).toBe("fail");
  expect(test.failures[0].story).toMatch(/ more commands: \d+ put\n[^]* 33 +put /);
});
