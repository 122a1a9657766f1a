// The command line's help, refusals and exit codes.
import assert from "node:assert/strict";
import { once } from "node:events";
import { Client } from "../../../src/systems/message-log";
import { LOG, SNAPSHOT, TEAM, type Case, type Folder } from "./folder";
import { printedBy, runProgram, spawnProgram } from "./program";

async function wrongUsage(folder: Folder): Promise<void> {
  const help = await runProgram(["help"]);
  assert.deepEqual([help.code, help.stderr], [0, ""]);
  assert.deepEqual(help.stdout.match(/(?<=^ {2})\w+/gm), "daemon fixture join send inbox wait team status".split(" "));
  assert.deepEqual(await runProgram(["--help"]), help);
  assert.deepEqual(await runProgram(["send", "--help"]), help);

  const mistakes: [args: string[], complaint: string][] = [
    [[], "Give a command"],
    [["toString"], 'There is no command "toString"'],
    [["daemon"], "Give --dir, or set MESSAGE_LOG_DIR"],
    [["status", "now"], "Unexpected argument 'now'. This command does not take positional arguments"],
    ...["0", "+1", "1k"].map((text): [string[], string] => [
      ["daemon", "--dir", folder.dir, "--snapshot-bytes", text],
      `--snapshot-bytes must be a whole number from 1, but got "${text}"`,
    ]),
  ];
  for (const [args, complaint] of mistakes) {
    const stderr = `message-log: ${complaint}\n\n${help.stdout}`;
    assert.deepEqual(await runProgram(args), { code: 2, stdout: "", stderr });
  }
}

async function daemonCommand(folder: Folder): Promise<void> {
  const env = { MESSAGE_LOG_DIR: folder.dir };
  folder.write(LOG, TEAM);
  const daemon = spawnProgram(["daemon", "--snapshot-bytes", "1"], env);
  const printed = printedBy(daemon);
  try {
    await once(daemon.stdout, "data");
    const client = await Client.connect(folder.dir);
    assert.equal((await client.call("health")).snapshot_bytes, TEAM.length);
  } finally {
    daemon.kill("SIGINT");
  }
  assert.deepEqual(await printed, { code: 0, stdout: `Listening on ${folder.path("daemon.sock")}\n`, stderr: "" });
  assert.deepEqual(folder.names(), [LOG, SNAPSHOT]);

  assert.deepEqual(await runProgram(["status"], env), {
    code: 1,
    stdout: "",
    stderr: `message-log: No daemon is running in ${folder.dir}. Start one with the daemon command.\n`,
  });
}

export const CASES: Case[] = [wrongUsage, daemonCommand];
