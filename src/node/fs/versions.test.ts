// What differs between versions of Node, compared with the one that runs the test.
import realFs from "node:fs";
import { tmpdir } from "node:os";
import { KernelDouble } from "./testing/kernel-double";

const TYPED = { recursive: true, withFileTypes: true };
const twice = async (act: () => unknown) => [await act(), await act()];

const CASES: Record<string, (fs: any, dir: string) => unknown> = {
  "statSync below a file": (fs, dir) => fs.statSync(`${dir}/file/x`, { throwIfNoEntry: false }),
  "lstatSync below a file": (fs, dir) => fs.lstatSync(`${dir}/file/x`, { throwIfNoEntry: false }),
  "promises.stat of nothing": (fs, dir) => fs.promises.stat(`${dir}/none`, { throwIfNoEntry: false }),
  "readdirSync through a link": (fs, dir) => fs.readdirSync(dir, TYPED).length,
  "promises.readdir through a link": async (fs, dir) => (await fs.promises.readdir(dir, TYPED)).length,
  "cpSync over its own link": (fs, dir) => twice(() => fs.cpSync(`${dir}/folder`, `${dir}/copy`, { recursive: true })),
  "cp over its own link": (fs, dir) => twice(() => fs.promises.cp(`${dir}/folder`, `${dir}/copy`, { recursive: true })),
  "createReadStream with new": (fs, dir) => new fs.createReadStream(`${dir}/file`, "utf8").toArray(),
  "an error as text": (fs) => fs.promises.readFile().catch((error: Error) => [String(error), Object.keys(error)]),
  "cp with an option that is undefined": (fs, dir) => fs.cpSync(`${dir}/file`, `${dir}/copy`, { force: undefined }),
  "a link of an unknown type": (fs, dir) => fs.symlinkSync("file", `${dir}/link`, "soft"),
  "a bad mode and no callback": (fs) => fs.fchmod(1, "rw"),
  "unwatchFile of a bad path": (fs) => fs.unwatchFile("a\0"),
  "promises.watch with a bad queue": (fs, dir) =>
    fs.promises.watch(dir, { maxQueue: "long", signal: AbortSignal.abort() }).next(),
  async "positions at the edges"(fs, dir) {
    const handle = await fs.promises.open(`${dir}/file`);
    const code = (error: any) => error.code;
    const results = [await handle.read(Buffer.alloc(1), 0, 1, 0.5).then(() => "read", code)];
    for (const [length, position] of [
      [1, -2n],
      [1, 2n ** 63n],
      [0, "start"],
    ]) {
      results.push(await (async () => fs.readSync(handle.fd, Buffer.alloc(1), 0, length, position))().catch(code));
    }
    await handle.close();
    return results;
  },
  async mkdtempDisposable(fs, dir) {
    const made = [fs.mkdtempDisposableSync?.(`${dir}/t`), await fs.promises.mkdtempDisposable?.(`${dir}/t`)];
    const during = fs.readdirSync(dir).length;
    made[0]?.[Symbol.dispose]();
    await made[1]?.[Symbol.asyncDispose]();
    return [during, fs.readdirSync(dir)];
  },
};

async function outcomeOf(act: (typeof CASES)[string], fs: any, dir: string) {
  fs.writeFileSync(`${dir}/file`, "abc");
  fs.mkdirSync(`${dir}/folder`);
  fs.symlinkSync(`${dir}/file`, `${dir}/folder/to-file`);
  fs.symlinkSync("folder", `${dir}/to-folder`);
  try {
    return { value: JSON.stringify(await act(fs, dir)) };
  } catch (error: any) {
    return { code: error.code ?? error.message };
  }
}

(process.platform === "linux" ? test : test.skip).each(Object.entries(CASES))("%s", async (_, act) => {
  const dir = realFs.realpathSync(realFs.mkdtempSync(`${tmpdir()}/powercut-fs-`));
  const expected = await outcomeOf(act, realFs, dir).finally(() => realFs.rmSync(dir, { recursive: true }));
  expect(await outcomeOf(act, new KernelDouble("/work").fs, "/work")).toEqual(expected);
});
