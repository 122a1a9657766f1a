import { testBoth, withCode } from "./testing/both-sides";
import { KernelDouble } from "./testing/kernel-double";

testBoth("iterating over a Dir lists it and closes it", async (fs, dir) => {
  fs.mkdirSync(`${dir}/d/e`, { recursive: true });
  fs.writeFileSync(`${dir}/d/f`, "");
  const opened = await fs.promises.opendir(dir, { recursive: true });
  const found = [];
  for await (const entry of opened) {
    expect(entry).toBeInstanceOf(fs.Dirent);
    found.push(`${entry.parentPath.slice(dir.length)}/${entry.name} ${entry.isDirectory()}`);
  }
  expect(found.sort()).toEqual(["/d true", "/d/e true", "/d/f false"]);
  expect(opened).toBeInstanceOf(fs.Dir);
  expect(() => opened.readSync()).toThrow(withCode("ERR_DIR_CLOSED"));
  await expect(opened.close()).rejects.toEqual(withCode("ERR_DIR_CLOSED"));
});

testBoth("async reads take turns, and shut out sync ones", async (fs, dir) => {
  fs.writeFileSync(`${dir}/a`, "");
  const opened = fs.opendirSync(dir);
  const reads = [opened.read(), new Promise((resolve) => opened.read((_, entry) => resolve(entry)))];
  expect(() => opened.readSync()).toThrow(withCode("ERR_DIR_CONCURRENT_OPERATION"));
  expect(await Promise.all(reads)).toEqual([expect.objectContaining({ name: "a" }), null]);
  await opened.close();
  expect(opened.path).toBe(dir);
});

test("a Dir gives its entries neither sorted nor as they were made", () => {
  const { fs } = new KernelDouble();
  for (const name of ["1", "2"]) fs.writeFileSync(name, "");
  const opened = fs.opendirSync(".");
  expect([opened.readSync()?.name, opened.readSync()?.name]).toEqual(["2", "1"]);
});
