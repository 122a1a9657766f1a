/** The system calls of each composite function, as strace shows them on Node 20, and what happens when one fails. */
import { promisify } from "node:util";
import { DEAD } from "../../sim/kernel";
import { Errno } from "../../types/syscall";
import { withCode } from "./testing/both-sides";
import { KernelDouble } from "./testing/kernel-double";

const FORMS = ["sync", "callback", "promise"] as const;
const COPY = "open fstat open fstat ftruncate fchmod read write close close";
const FUNCTIONS: [string, unknown[], string][] = [
  ["writeFile", ["f", "new"], "open write close"],
  ["appendFile", ["f", "new", { flush: true }], "open write fsync close"],
  ["readFile", ["f"], "open fstat read close"],
  ["truncate", ["f", 1], "open ftruncate close"],
  ["copyFile", ["f", "g"], COPY],
  ["mkdtemp", ["t"], "mkdir"],
];
const TREES: typeof FUNCTIONS = [
  ["mkdir", ["x/y", { recursive: true }], "mkdir mkdir mkdir"],
  ["readdir", ["d", { recursive: true }], "readdir stat"],
  ["rm", ["d", { recursive: true }], "lstat lstat rmdir readdir lstat unlink rmdir"],
];

function start(): KernelDouble {
  const kernel = new KernelDouble();
  kernel.fs.mkdirSync("d");
  for (const path of ["f", "d/f"]) kernel.fs.writeFileSync(path, "old");
  kernel.calls.length = 0;
  return kernel;
}

async function run({ fs }: any, form: string, name: string, args: unknown[]): Promise<unknown> {
  if (form === "sync") return fs[`${name}Sync`](...args);
  return (form === "promise" ? fs.promises[name] : promisify(fs[name]))(...args);
}

const failing = (names: string, code: string) => (call: { name: string }) =>
  names.split(" ").includes(call.name) ? new Errno(code) : undefined;

describe.each(FORMS)("the %s form", (form) => {
  test.each([...FUNCTIONS, ...TREES])("%s makes Node's calls", async (name, args, calls) => {
    const kernel = start();
    await run(kernel, form, name, args);
    expect(kernel.names).toBe(calls);
  });

  test.each(FUNCTIONS)("%s reports a failure of any call, and closes what it opened", async (name, args, calls) => {
    for (const index of calls.split(" ").keys()) {
      const kernel = start();
      kernel.intercept = () => (kernel.calls.length === index ? new Errno("EIO") : undefined);
      await expect(run(kernel, form, name, args)).rejects.toMatchObject({ code: "EIO", errno: -5 });
      const opened = kernel.calls.filter((call, at) => call.name === "open" && at !== index);
      expect(kernel.calls.filter((call) => call.name === "close")).toHaveLength(opened.length);
    }
  });

  test("writeFile goes on after a short write, and leaves a part on a full disk", async () => {
    const kernel = start();
    kernel.intercept = (call) => {
      if (call.name !== "write") return undefined;
      return kernel.calls.length > 2
        ? new Errno("ENOSPC")
        : kernel.table.execute({ ...call, data: call.data.subarray(0, 1) });
    };
    await expect(run(kernel, form, "writeFile", ["f", "abcd"])).rejects.toThrow(
      "ENOSPC: no space left on device, write",
    );
    expect(kernel.fs.readFileSync("f", "utf8")).toBe("ab");
  });

  test("when a write and then its close fail", async () => {
    const kernel = start();
    kernel.intercept = (call) => failing("write", "ENOSPC")(call) ?? failing("close", "EIO")(call);
    const expected =
      form === "sync" ? { code: "EIO" } : { code: "ENOSPC", errors: [withCode("ENOSPC"), withCode("EIO")] };
    await expect(run(kernel, form, "writeFile", ["f", Buffer.from("x")])).rejects.toMatchObject(expected);
  });

  test("a failed copyFile removes its destination, and EDQUOT has no name", async () => {
    const kernel = start();
    kernel.intercept = failing("write", "EDQUOT");
    const expected = { code: "Unknown system error -122", errno: -122, syscall: "copyfile", path: "f", dest: "d/f" };
    await expect(run(kernel, form, "copyFile", ["f", "d/f"])).rejects.toMatchObject(expected);
    expect(kernel.fs.readdirSync("d")).toEqual([]);
  });

  test("a recursive mkdir reports EIO as ENOENT", async () => {
    const kernel = start();
    kernel.intercept = failing("mkdir", "EIO");
    await expect(run(kernel, form, "mkdir", ["x", { recursive: true }])).rejects.toEqual(withCode("ENOENT"));
  });

  test("rm retries on the simulated clock, and force hides only ENOENT", async () => {
    const kernel = start();
    kernel.intercept = failing("unlink", "EBUSY");
    const options = { force: true, maxRetries: 2, retryDelay: 10 };
    await expect(run(kernel, form, "rm", ["f", options])).rejects.toEqual(withCode("EBUSY"));
    expect(kernel.slept).toEqual([10, 20]);
  });
});

test("existsSync hides an error, and throwIfNoEntry does not", () => {
  const kernel = start();
  kernel.intercept = failing("access stat", "EIO");
  expect(kernel.fs.existsSync("f")).toBe(false);
  expect(() => kernel.fs.statSync("f", { throwIfNoEntry: false })).toThrow(withCode("EIO"));
});

test("a raw write passes on the caller's bytes, and returns a short count", async () => {
  const kernel = start();
  const handle = await kernel.fs.promises.open("f", "w");
  const buffer = Buffer.from("abc");
  const writing = handle.write(buffer);
  buffer.write("xyz");
  await writing;
  expect(kernel.fs.readFileSync("f", "utf8")).toBe("xyz");
  kernel.intercept = () => 1;
  expect([kernel.fs.writeSync(handle.fd, buffer), (await handle.write(buffer)).bytesWritten]).toEqual([1, 1]);
});

describe("in a dead process", () => {
  const thrownBy = (action: () => unknown) => {
    try {
      return action();
    } catch (error) {
      return error;
    }
  };

  test.each([...FUNCTIONS, ...TREES])("%sSync makes no call after the fatal one", (name, args, calls) => {
    for (const index of calls.split(" ").keys()) {
      const kernel = start();
      let attempts = 0;
      kernel.intercept = () => {
        if (attempts++ >= index) throw DEAD;
      };
      expect(thrownBy(() => (kernel.fs as any)[`${name}Sync`](...args))).toBe(DEAD);
      expect(attempts).toBe(index + 1);
    }
  });

  test("DEAD is thrown, and never becomes a result, a callback or a rejection", async () => {
    const kernel = start();
    const { fs } = kernel;
    const handle = await fs.promises.open("f");
    const callback = jest.fn();
    kernel.dead = true;
    const actions = [
      () => fs.existsSync("f"),
      () => fs.exists("f", callback),
      () => fs.writeFile("f", "x", callback),
      () => fs.promises.readFile("f"),
      () => handle.stat(),
    ];
    for (const action of actions) expect(thrownBy(action)).toBe(DEAD);
    await new Promise(setImmediate);
    expect(callback).not.toHaveBeenCalled();
  });
});
