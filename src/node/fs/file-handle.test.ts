import { text } from "node:stream/consumers";
import { testBoth, withCode } from "./testing/both-sides";

testBoth("every overload of read", async (fs, dir) => {
  fs.writeFileSync(`${dir}/f`, "0123456789");
  const handle = await fs.promises.open(`${dir}/f`);
  const got = ({ buffer, bytesRead }: any) => `${bytesRead} ${buffer.toString("latin1", 0, 3)}`;
  const dots = () => Buffer.from("...");
  expect(got(await handle.read(dots(), 1, 2, 5))).toBe("2 .56");
  expect(got(await handle.read({ buffer: dots(), length: 1 }))).toBe("1 0..");
  expect(got(await handle.read(dots(), { offset: 2 }))).toBe("1 ..1");
  expect(got(await handle.read(dots()))).toBe("3 234");
  expect(got(await handle.read())).toBe("5 567");
  await handle.close();
});

testBoth("close waits for what is in flight, and afterwards calls fail", async (fs, dir) => {
  const handle = await fs.promises.open(`${dir}/f`, "w");
  const onClose = jest.fn();
  (handle as any).on("close", onClose);
  const writing = handle.writeFile(["a", "b", "c"] as any);
  const { close } = handle;
  await Promise.all([close(), close(), writing]);
  expect([fs.readFileSync(`${dir}/f`, "utf8"), handle.fd, onClose.mock.calls.length]).toEqual(["abc", -1, 1]);
  await expect(handle.sync()).rejects.toMatchObject({ code: "EBADF", syscall: "fsync", message: "file closed" });
  await handle.close();
});

testBoth("the whole-file functions take a handle but no descriptor", async (fs, dir) => {
  const handle = await fs.promises.open(`${dir}/f`, "a+");
  await fs.promises.writeFile(handle, "a");
  await fs.promises.appendFile(handle, "b");
  expect(await fs.promises.readFile(handle, "utf8")).toBe("");
  expect(fs.readFileSync(`${dir}/f`, "utf8")).toBe("ab");
  await expect(fs.promises.readFile(handle.fd as any)).rejects.toEqual(withCode("ERR_INVALID_ARG_TYPE"));
  await handle.close();
});

testBoth("readableWebStream gives the contents once", async (fs, dir) => {
  fs.writeFileSync(`${dir}/f`, "x".repeat(40_000));
  const handle = await fs.promises.open(`${dir}/f`);
  expect(await text(handle.readableWebStream({ type: "bytes" } as any))).toHaveLength(40_000);
  expect(() => handle.readableWebStream()).toThrow(withCode("ERR_INVALID_STATE"));
  await handle.close();
});

testBoth("disposing of a handle closes it", async (fs, dir) => {
  const handle: any = await fs.promises.open(`${dir}/f`, "w");
  const symbols = Object.getOwnPropertySymbols(Object.getPrototypeOf(handle));
  await handle[symbols.find((symbol) => symbol.description?.includes("asyncDispose"))!]();
  expect(handle.fd).toBe(-1);
});
