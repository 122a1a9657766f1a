import { promisify } from "node:util";
import { testBoth, withCode } from "./testing/both-sides";
import type { NodeFs } from "./testing/kernel-double";

function createStartingTree(fs: NodeFs, dir: string) {
  fs.mkdirSync(`${dir}/src/sub`, { recursive: true });
  fs.writeFileSync(`${dir}/src/f`, "data", { mode: 0o400 });
  fs.writeFileSync(`${dir}/src/skip`, "");
  fs.symlinkSync("../f", `${dir}/src/sub/up`);
  fs.utimesSync(`${dir}/src/f`, 1000, 2000);
}

testBoth("cp filters, keeps modes and times, and makes links absolute", async (fs, dir) => {
  createStartingTree(fs, dir);
  const filter = async (path: string) => !path.endsWith("skip");
  await fs.promises.cp(`${dir}/src`, `${dir}/new/dest`, { recursive: true, preserveTimestamps: true, filter });
  expect(fs.readdirSync(`${dir}/new/dest`, { recursive: true })).toEqual(["f", "sub", "sub/up"]);
  expect(fs.statSync(`${dir}/new/dest/f`)).toMatchObject({ mode: 0o100400, mtimeMs: 2_000_000, size: 4 });
  expect(fs.readlinkSync(`${dir}/new/dest/sub/up`)).toBe(`${dir}/src/f`);
});

testBoth("cp can keep the text of links", async (fs, dir) => {
  createStartingTree(fs, dir);
  await (promisify(fs.cp) as any)(`${dir}/src`, `${dir}/dest`, { recursive: true, verbatimSymlinks: true });
  expect(fs.realpathSync(`${dir}/dest/sub/up`)).toBe(`${dir}/dest/f`);
  expect(fs.realpathSync.native(`${dir}/dest/sub/up`)).toBe(`${dir}/dest/f`);
});

testBoth("cp refuses what it cannot do", async (fs, dir) => {
  createStartingTree(fs, dir);
  const src = `${dir}/src`;
  expect(() => fs.cpSync(src, `${dir}/x`)).toThrow(withCode("ERR_FS_EISDIR"));
  expect(() => fs.cpSync(src, `${src}/sub/x`, { recursive: true })).toThrow(withCode("ERR_FS_CP_EINVAL"));
  expect(() => fs.cpSync(src, `${dir}/x`, { filter: (async () => true) as any })).toThrow(
    withCode("ERR_INVALID_RETURN_VALUE"),
  );
  const keep = { force: false, errorOnExist: true };
  await expect(fs.promises.cp(`${src}/f`, `${src}/skip`, keep)).rejects.toEqual(withCode("ERR_FS_CP_EEXIST"));
  const filter = () => Promise.reject(new Error("from the filter"));
  await expect(fs.promises.cp(src, `${dir}/x`, { filter })).rejects.toThrow("from the filter");
});
