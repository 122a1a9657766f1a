import timers from "node:timers/promises";
import { Arguments, UsageError } from "./arguments";
import { CLIENT_COMMANDS } from "./client-commands";
import { running } from "./testing/folder";
import { AT, folderWith, LOG, TEAM } from "./testing/prepared";

/** A daemon, and a way to run commands against it as Bob. */
async function session(log = TEAM) {
  const { dir, call } = await running(folderWith({ [LOG]: log }).dir);
  jest.replaceProperty(process, "env", { MESSAGE_LOG_DIR: dir, MESSAGE_LOG_AGENT: "bob" });
  const printed = jest.spyOn(console, "log").mockImplementation(() => {});
  const run = async (line: string, exitCode?: number): Promise<string> => {
    const [name, ...args] = line.split(" ");
    const command = CLIENT_COMMANDS[name!]!;
    expect(await command.run(new Arguments(args, command))).toBe(exitCode);
    return printed.mock.lastCall![0];
  };
  return { call, run };
}

test("agents join, send to a group, reply, and page through an inbox", async () => {
  const { run } = await session();
  expect(await run("join --as cat --role tester")).toMatch(/2 of cat/);
  expect(await run("team --role tester")).toBe("bob\ttester\taway\ncat\ttester\tactive");
  await run("send --as cat --group qa Two\r\nlines");
  await run("send --as ann --to bob --reply-to 2 Well done");
  expect(await run("inbox --page 2 --page-size 2 --mark-read")).toMatch(
    /^\* 1 .*ann to everyone\n +Hello\nPage 2 of 2/,
  );
  expect(await run("inbox --unread")).toMatch(
    /^\* 3 .*ann to bob.* 2\n +Well done\n\* 2 .*cat to group qa\n +Two\n +lines\n.*2 messages, 2 unread$/,
  );
  expect(await run("inbox --page 3 --page-size 1")).toMatch(/^ {2}1 .*\n +Hello\n.*3 messages, 2 unread$/);
});

test("join without a role starts a session of an agent that is registered", async () => {
  const { call, run } = await session();
  await call("session.end", { session_id: 1 });
  await run("join");
  expect(JSON.parse(await run("team --json")).agents).toEqual([
    { agent_id: "ann", role: "planner", registered_at: AT, active: false },
    { agent_id: "bob", role: "tester", registered_at: AT, active: true },
  ]);
});

test("status lists the lines that were skipped", async () => {
  expect(await (await session(`${TEAM}42\n`)).run("status")).toMatch(/\n.*line 6.*42$/);
});

test.each(["send", "status now", "inbox --page 0", "inbox --page +1", "inbox --page 1k"])(
  "%s is wrong usage",
  async (line) => expect((await session()).run(line)).rejects.toThrow(UsageError),
);

test("wait polls until its timeout, or until a message comes, which it can mark", async () => {
  const { call, run } = await session();
  await call("message.markRead", { agent_id: "bob", message_ids: [1] });
  let nowMs = 0;
  jest.spyOn(performance, "now").mockImplementation(() => nowMs);
  const sleep = jest.spyOn(timers, "setTimeout").mockImplementation(async (ms) => void (nowMs += ms!));
  await run("wait --timeout 2", 3);
  expect(nowMs).toBe(2000);

  sleep.mockClear().mockImplementationOnce(() => call("message.send", { from: "ann", to: "bob", body: "Wake up" }));
  expect(await run("wait --mark-read")).toContain("Wake up");
  expect(sleep).toHaveBeenCalledTimes(1);
  expect(await call("message.list", { inbox: "bob" })).toMatchObject({ unread: 0 });
});
