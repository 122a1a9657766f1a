import { once } from "node:events";
import realFs from "node:fs";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { inherits } from "node:util";
import { Errno } from "../../types/syscall";
import { testBoth, withCode } from "./testing/both-sides";
import { KernelDouble } from "./testing/kernel-double";

testBoth("a write stream emits its events in order", async (fs, dir) => {
  const events: string[] = [];
  const stream = fs.createWriteStream(`${dir}/f`, { flush: true });
  for (const name of ["open", "ready", "finish", "close"]) stream.on(name, () => events.push(name));
  stream.write("a");
  stream.write("b");
  stream.end("c");
  await once(stream, "close");
  expect(events).toEqual(["open", "ready", "finish", "close"]);
  expect(stream).toBeInstanceOf(fs.WriteStream);
  expect([stream.bytesWritten, fs.readFileSync(`${dir}/f`, "utf8")]).toEqual([3, "abc"]);
});

testBoth("streams keep to start, end and flags", async (fs, dir) => {
  fs.writeFileSync(`${dir}/f`, "0123456789");
  await pipeline(Readable.from(["x", "y"]), fs.createWriteStream(`${dir}/f`, { flags: "r+", start: 3 }));
  expect(await text(fs.createReadStream(`${dir}/f`, { start: 2, end: 6, highWaterMark: 2 }))).toBe("2xy56");
});

testBoth("a stream reports a failed open, an abort and a bad path", async (fs, dir) => {
  await expect(text(fs.createReadStream(`${dir}/none`))).rejects.toEqual(withCode("ENOENT"));
  const controller = new AbortController();
  const stream = fs.createWriteStream(`${dir}/f`, { signal: controller.signal });
  controller.abort();
  expect(await once(stream, "error")).toEqual([withCode("ABORT_ERR")]);
  expect(() => fs.createReadStream(7 as any)).toThrow(withCode("ERR_INVALID_ARG_TYPE"));
});

testBoth("a stream closes its FileHandle unless told not to", async (fs, dir) => {
  const handle = await fs.promises.open(`${dir}/f`, "w");
  const writer = handle.createWriteStream({ autoClose: false });
  await once(writer.end("one\r\ntwo"), "finish");
  expect((await handle.stat()).size).toBe(8);
  await once(writer.destroy(), "close");
  expect(handle.fd).toBe(-1);

  const reader = await fs.promises.open(`${dir}/f`);
  const lines = [];
  const closed = once(reader as any, "close");
  for await (const line of reader.readLines()) lines.push(line);
  await closed;
  expect([lines, reader.fd]).toEqual([["one", "two"], -1]);
});

testBoth("the constructors can be applied and inherited from, as graceful-fs does", async (fs, dir) => {
  fs.writeFileSync(`${dir}/f`, "data");
  let opens = 0;
  function Patched(this: any, ...args: unknown[]) {
    (fs.ReadStream as any).apply(this, args);
  }
  inherits(Patched, fs.ReadStream);
  Patched.prototype.open = function (this: any) {
    opens++;
    fs.open(this.path, this.flags, (_, fd) => this.emit("open", (this.fd = fd)));
  };
  expect([await text(new (Patched as any)(`${dir}/f`)), opens]).toEqual(["data", 1]);
  expect(await text((fs.ReadStream as any)(`${dir}/f`, "utf8"))).toBe("data");
});

test("no way of making a stream reaches the real fs", async () => {
  const kernel = new KernelDouble();
  const { fs } = kernel;
  const names = ["open", "read", "write", "writev", "fsync", "close"] as const;
  const spies = names.map((name) => jest.spyOn(realFs, name).mockImplementation(() => undefined));
  try {
    const options = [{}, { fs: null }, { fd: fs.openSync("f", "w") }, { fd: await fs.promises.open("f", "w") }];
    for (const option of options) {
      const stream = fs.createWriteStream("f", { ...option, flush: true } as any);
      stream.cork();
      stream.write("a");
      await once(stream.end("b"), "close");
    }
    expect(await text(fs.createReadStream("", { fd: await fs.promises.open("f") }))).toBe("ab");
    expect(() => fs.createWriteStream("f", { fs: { write() {} } } as any)).toThrow(withCode("ERR_INVALID_ARG_TYPE"));
    expect(spies.flatMap((spy): unknown[] => spy.mock.calls)).toEqual([]);
    expect(kernel.names.match(/write fsync close/g)).toHaveLength(options.length);
  } finally {
    jest.restoreAllMocks();
  }
});

test("on a full disk a stream leaves a part and reports ENOSPC", async () => {
  const kernel = new KernelDouble();
  kernel.intercept = (call) => {
    if (call.name !== "write") return undefined;
    if (kernel.names.includes("write")) return new Errno("ENOSPC");
    return kernel.table.execute({ ...call, data: call.data.subarray(0, 2) });
  };
  await expect(pipeline(Readable.from(["abcdef"]), kernel.fs.createWriteStream("f"))).rejects.toEqual(
    withCode("ENOSPC"),
  );
  expect(kernel.fs.readFileSync("f", "utf8")).toBe("ab");
});
