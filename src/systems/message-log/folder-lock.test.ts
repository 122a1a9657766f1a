// One daemon uses a folder at a time. A claim counts as dead only when the kernel says so.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import timers from "node:timers/promises";
import { socketPath, startDaemon } from ".";
import { running } from "./testing/folder";
import { folderWith, LOG, systemError } from "./testing/prepared";

const CLAIM = "lock-0123abcd";
const isClaim = (name: string) => name.startsWith("lock-");

beforeEach(() => void jest.spyOn(timers, "setTimeout").mockResolvedValue(undefined));

test("a second daemon makes four attempts, with random pauses, and leaves no claim", async () => {
  const { dir, at, list } = folderWith({});
  await running(dir);
  const before = list();
  jest.spyOn(Math, "random").mockReturnValue(0.5);
  await expect(startDaemon(dir)).rejects.toMatchObject({
    code: "ALREADY_RUNNING",
    message: expect.stringContaining(dir),
  });
  expect(jest.mocked(timers.setTimeout).mock.calls).toEqual([[50], [50], [50]]);
  expect(list()).toEqual(before);
  // The holder hangs up, so nobody can keep it from stopping.
  await once(net.connect(at(before.find(isClaim)!)).resume(), "close");
});

test("a dead claim is removed, and names that only look like one are left", async () => {
  const similar = [`${CLAIM}.txt`, `my-${CLAIM}`];
  const { dir, list } = folderWith(Object.fromEntries([CLAIM, "daemon.sock", ...similar].map((name) => [name, ""])));
  await (await running(dir)).stop();
  expect(list()).toEqual([LOG, ...similar]);
});

function failProbes(code: string) {
  jest.spyOn(net, "connect").mockImplementation(() => new net.Socket().destroy(systemError(code)));
  return folderWith({ [CLAIM]: "" });
}

test.each([
  ["EAGAIN", "ALREADY_RUNNING"],
  ["ECONNRESET", "ALREADY_RUNNING"],
  ["EACCES", "EACCES"],
])("a claim whose probe fails with %s stays, and the start fails with %s", async (cause, code) => {
  const { dir, list } = failProbes(cause);
  await expect(startDaemon(dir)).rejects.toMatchObject({ code });
  expect(list()).toEqual([CLAIM]);
});

test("a claim that is gone when it is probed blocks nothing", async () => {
  const { dir, list } = failProbes("ENOENT");
  await (await startDaemon(dir)).stop();
  expect(list()).toEqual([LOG]);
});

test("a claim that another contender removes between its bind and its listen is made again", async () => {
  const { dir, at, list } = folderWith({});
  jest.spyOn(fs, "readdirSync").mockImplementationOnce(() => {
    for (const name of list().filter(isClaim)) fs.unlinkSync(at(name));
    return [];
  });
  await running(dir);
  expect(list().filter(isClaim)).toHaveLength(1);
});

test("a folder in which no socket can be made gives the system's error", async () => {
  jest.spyOn(net.Server.prototype, "listen").mockImplementationOnce(function (this: net.Server) {
    process.nextTick(() => this.emit("error", systemError("EACCES")));
    return this;
  });
  await expect(startDaemon(folderWith({}).dir)).rejects.toMatchObject({ code: "EACCES" });
});

const onLinux = process.platform === "linux" ? test : test.skip;

onLinux("a socket's path may have 107 bytes", () => {
  const longest = "/".padEnd(107 - "/daemon.sock".length, "x");
  expect(socketPath(longest)).toBe(`${longest}/daemon.sock`);
  expect(() => socketPath(`${longest}x`)).toThrow(
    expect.objectContaining({ code: "PATH_TOO_LONG", message: expect.stringContaining(`${longest}x/daemon.sock`) }),
  );
});
