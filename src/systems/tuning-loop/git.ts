import { execFile } from "node:child_process";
import { LoopError } from "./errors";

const PROTECTED_FOLDER = "tests/";
const MAX_OUTPUT_BYTES = 64 * 2 ** 20;

export async function headCommit(root: string): Promise<string> {
  const remedy = "The project must be in a git repository that has a commit.";
  return (await git(root, ["rev-parse", "--verify", "HEAD"], remedy)).trim();
}

/** The files in `tests/` that differ from the commit `base`: committed since, staged, edited, deleted or new. */
export async function changedTests(root: string, base: string): Promise<string[]> {
  const remedy = "If the plan's commit is gone, run discard and plan again.";
  const list = (...args: string[]): Promise<string> => git(root, [...args, "-z", "--", PROTECTED_FOLDER], remedy);
  const tracked = await list("diff", "--name-only", "--no-renames", "--relative", base);
  const untracked = await list("ls-files", "--others", "--exclude-standard");
  return (tracked + untracked).split("\0").filter(Boolean);
}

function git(cwd: string, args: string[], remedy: string): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile("git", args, { cwd, maxBuffer: MAX_OUTPUT_BYTES }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const why = error.code === "ENOENT" ? "Install git." : remedy;
      reject(new LoopError("EGIT", `git ${args[0]} failed in ${cwd} (${stderr.trim() || error.message}). ${why}`));
    });
  });
}
