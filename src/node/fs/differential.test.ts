import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";

const SEQUENCES = Number(process.env.POWERCUT_FS_SEQUENCES ?? 250);
const SEED = Number(process.env.POWERCUT_FS_SEED ?? 1);
const PLAIN_UID = 1234;
const MAX_MS_PER_SEQUENCE = 500;

const users: [string, number[]][] = [["the current user", []]];
if (process.getuid?.() === 0) users.push(["an ordinary user", [PLAIN_UID]]);

// The simulation is of Linux, so no other system can judge it.
(process.platform === "linux" ? describe : describe.skip)(
  "random fs calls on a real folder and the simulated disk",
  () => {
    let folder: string;
    let program: string;

    beforeAll(() => {
      if (!Number.isInteger(SEQUENCES) || SEQUENCES < 100 || !Number.isInteger(SEED)) {
        throw new Error(
          "Set POWERCUT_FS_SEQUENCES to a whole number from 100 up, and POWERCUT_FS_SEED to a whole number.",
        );
      }
      folder = mkdtempSync(join(tmpdir(), "powercut-differential-"));
      program = join(folder, "differential.js");
      const entryPoints = [join(__dirname, "testing/differential.ts")];
      buildSync({ entryPoints, outfile: program, bundle: true, platform: "node", target: "node20" });
    });
    afterAll(() => folder && rmSync(folder, { recursive: true }));

    test.each(users)("give the same results, errors and tree for %s", (_, uid) => {
      const args = [program, ...[SEQUENCES, SEED, ...uid].map(String)];
      const child = spawnSync(process.execPath, args, { encoding: "utf8", timeout: SEQUENCES * MAX_MS_PER_SEQUENCE });
      if (child.status !== 0) throw new Error(child.error?.message ?? child.stderr);
      const summary = JSON.parse(child.stdout);
      if (process.env.POWERCUT_FS_SEQUENCES) console.log(summary);

      expect(summary.sequences).toBe(SEQUENCES);
      expect(summary.cutShort + summary.twoErrors).toBeLessThan(SEQUENCES * 0.05);
      expect(summary.errors).toBeLessThan(summary.calls * 0.6);
      const codes = ["ENOENT", "ENOTDIR", "EISDIR", "EEXIST", "ELOOP", "ENOTEMPTY", "ENAMETOOLONG", "EBADF", "EINVAL"];
      if (uid.length > 0) codes.push("EACCES");
      expect(Object.keys(summary.codes)).toEqual(expect.arrayContaining(codes));
    });
  },
);
