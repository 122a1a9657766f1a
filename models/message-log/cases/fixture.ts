// The seeded log: what it holds, that it never changes, and that it replaces nobody's events.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { generateFixture, writeFixture } from "../../../src/systems/message-log";
import { LOG, refused, TEAM, type Case, type Folder } from "./folder";
import { runProgram } from "./program";

/** "The same byte for byte" can only be held against a recording. This is of seed 7 and 100 messages. */
const RECORDED_SHA256 = "47ecf14dc50bd3029938405a678d39970420015155de347ba33ed8e14fae8302";

async function contents(folder: Folder): Promise<void> {
  const dir = folder.path("new");
  const printed = await runProgram(["fixture", "--dir", dir, "--seed", "7", "--messages", "100"]);
  assert.deepEqual(printed, { code: 0, stdout: `Wrote the fixture to ${dir}\n`, stderr: "" });

  const log = folder.read(`new/${LOG}`);
  const types = ["agent.registered", "group.created", "session.started", "session.ended", "message.sent"];
  assert.deepEqual(
    types.map((type) => log.split(`"type":"${type}"`).length - 1),
    [50, 20, 100, 90, 100],
  );
  assert.deepEqual(
    log.split("\n", 6).map((line) => JSON.parse(line).agent_id),
    ["coordinator_0000", "implementer_0001", "reviewer_0002", "planner_0003", "tester_0004", "implementer_0005"],
  );
  assert.equal(createHash("sha256").update(log).digest("hex"), RECORDED_SHA256);
}

async function refusals(folder: Folder): Promise<void> {
  assert.throws(() => generateFixture({ seed: 0 }), {
    message: "seed must be a whole number from 1 to 4294967295, but got 0",
  });
  assert.throws(() => generateFixture({ messages: 0 }), {
    message: "messages must be a whole number from 1 to 1000000, but got 0",
  });
  folder.write(LOG, TEAM);
  const message = `${folder.path(LOG)} has events already. Use a new folder.`;
  await refused(writeFixture(folder.dir, { messages: 1 }), "LOG_EXISTS", message);
  const printed = await runProgram(["fixture", "--dir", folder.dir, "--messages", "1"]);
  assert.deepEqual(printed, { code: 1, stdout: "", stderr: `message-log: ${message}\n` });
  assert.deepEqual([folder.names(), folder.read(LOG)], [[LOG], TEAM]);
}

export const CASES: Case[] = [contents, refusals];
