import { Readable } from "node:stream";
import { promisify } from "node:util";
import { testBoth, withCode } from "./testing/both-sides";

testBoth("writeFile takes iterables, streams and any view of bytes", async (fs, dir) => {
  async function* slowly() {
    yield "a";
    yield await Promise.resolve(Buffer.from("b"));
  }
  const view = new DataView(new TextEncoder().encode("xaby").buffer, 1, 2);
  for (const data of [["a", "b"], slowly(), Readable.from(["a", "b"]), view]) {
    await fs.promises.writeFile(`${dir}/f`, data);
    expect(fs.readFileSync(`${dir}/f`, "utf8")).toBe("ab");
  }
  expect(() => fs.writeFile(`${dir}/f`, ["a"] as any, () => {})).toThrow(withCode("ERR_INVALID_ARG_TYPE"));
});

testBoth("a source that throws leaves what it gave", async (fs, dir) => {
  function* broken() {
    yield "part";
    throw new Error("source failed");
  }
  await expect(fs.promises.writeFile(`${dir}/f`, broken())).rejects.toThrow("source failed");
  expect(fs.readFileSync(`${dir}/f`, "utf8")).toBe("part");
});

testBoth("a signal that is already aborted stops the call before it opens", async (fs, dir) => {
  const signal = AbortSignal.abort("why");
  const aborted = { name: "AbortError", code: "ABORT_ERR", cause: "why" };
  await expect(fs.promises.writeFile(`${dir}/f`, "x", { signal })).rejects.toMatchObject(aborted);
  await expect(promisify(fs.writeFile)(`${dir}/f`, "x", { signal })).rejects.toMatchObject(aborted);
  await expect(fs.promises.readFile(`${dir}/f`, { signal })).rejects.toMatchObject(aborted);
  await expect(promisify(fs.readFile)(`${dir}/f`, { signal })).rejects.toMatchObject(aborted);
  expect(fs.existsSync(`${dir}/f`)).toBe(false);
});

testBoth("an abort just after the call leaves the file empty", async (fs, dir) => {
  for (const writeFile of [fs.promises.writeFile, promisify(fs.writeFile)]) {
    fs.writeFileSync(`${dir}/f`, "old");
    const controller = new AbortController();
    const writing = writeFile(`${dir}/f`, "new", { signal: controller.signal });
    controller.abort();
    await expect(writing).rejects.toEqual(withCode("ABORT_ERR"));
    expect(fs.readFileSync(`${dir}/f`, "utf8")).toBe("");
  }
});

testBoth("an abort ends the source", async (fs, dir) => {
  const controller = new AbortController();
  let ended = false;
  function* source() {
    try {
      yield "a";
      controller.abort();
      yield "b";
    } finally {
      ended = true;
    }
  }
  await expect(fs.promises.writeFile(`${dir}/f`, source(), controller)).rejects.toEqual(withCode("ABORT_ERR"));
  expect([fs.readFileSync(`${dir}/f`, "utf8"), ended]).toEqual(["a", true]);
});

testBoth("a file of several chunks comes back whole", async (fs, dir) => {
  const text = "é日x".repeat(200_000);
  await fs.promises.writeFile(`${dir}/f`, text);
  const copies = [fs.readFileSync(`${dir}/f`, "utf8"), await fs.promises.readFile(`${dir}/f`, "utf8")];
  expect(copies.map((copy) => copy === text)).toEqual([true, true]);
});

testBoth("openAsBlob", async (fs, dir) => {
  fs.writeFileSync(`${dir}/f`, "data");
  const blob = await fs.openAsBlob(`${dir}/f`, { type: "text/plain" });
  expect([blob.size, blob.type, await blob.text()]).toEqual([4, "text/plain", "data"]);
});
