import { createHash } from "node:crypto";
import fs from "node:fs";
import { generateFixture, writeFixture, type Method } from ".";
import { folder, logOf, running } from "./testing/folder";

test("seed 42 makes the same bytes everywhere, and another seed others", () => {
  const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");
  expect(sha256(generateFixture())).toBe("06f00ab9b9c89cfdd04f79957a586e2b1758adbfb10e78dd6079671b6d162ca3");
  expect(generateFixture({ seed: 43, messages: 10 })).not.toBe(generateFixture({ messages: 10 }));
});

test("it has 50 agents, 10,000 messages, 100 sessions and 20 groups", async () => {
  const dir = folder();
  await writeFixture(dir);
  const { call } = await running(dir);
  expect(await call("health")).toMatchObject({ agents: 50, messages: 10_000, groups: 20, skipped_lines: [] });
  expect((await call("agent.list")).agents.slice(0, 6).map((agent) => agent.agent_id)).toEqual([
    ...["coordinator_0000", "implementer_0001", "reviewer_0002", "planner_0003", "tester_0004", "implementer_0005"],
  ]);
  const { sessions } = await call("session.list");
  expect(sessions.map(({ ended_at }) => ended_at === null)).toEqual(Array.from({ length: 100 }, (_, n) => n < 10));
});

test("a daemon that is asked for each event accepts it, and writes the same log", async () => {
  const methods: Record<string, Method> = {
    "agent.registered": "agent.register",
    "group.created": "group.create",
    "session.started": "session.start",
    "session.ended": "session.end",
    "message.sent": "message.send",
    "messages.read": "message.markRead",
  };
  const { dir, call } = await running();
  const fixture = generateFixture({ messages: 200 });
  for (const line of fixture.trim().split("\n")) {
    const { type, at, message_id, ...params } = JSON.parse(line);
    if (type === "session.started") delete params.session_id;
    await call(methods[type]!, params);
  }
  const timeless = (log: string) => log.replace(/"at":"[^"]*"/g, "");
  expect(timeless(fs.readFileSync(logOf(dir), "utf8"))).toBe(timeless(fixture));
});

test("it replaces no events, and no running daemon's log", async () => {
  const { dir, call, stop } = await running();
  await expect(writeFixture(dir, { messages: 1 })).rejects.toMatchObject({ code: "ALREADY_RUNNING" });
  await call("agent.register", { agent_id: "ann", role: "planner" });
  await stop();
  await expect(writeFixture(dir, { messages: 1 })).rejects.toMatchObject({ code: "LOG_EXISTS" });
  expect(fs.readFileSync(logOf(dir), "utf8")).toContain("ann");
});

test.each(["seed", "messages"])("%s may not be 0", (option) => {
  expect(() => generateFixture({ [option]: 0 })).toThrow(`${option} must be`);
});
