import realFs from "node:fs";
import { tmpdir } from "node:os";
import { KernelDouble, type NodeFs } from "./kernel-double";

/** Holds the real `fs` and the simulated one to the same expectations. `dir` is an empty folder. */
export function testBoth(title: string, body: (fs: NodeFs, dir: string) => unknown): void {
  (process.platform === "linux" ? test : test.skip)(`${title} (real)`, async () => {
    const dir = realFs.realpathSync(realFs.mkdtempSync(`${tmpdir()}/powercut-fs-`));
    try {
      await body(realFs, dir);
    } finally {
      realFs.rmSync(dir, { recursive: true, force: true });
    }
  });
  test(`${title} (simulated)`, async () => {
    await body(new KernelDouble("/work").fs, "/work");
  });
}

export const withCode = (code: string) => expect.objectContaining({ code });
