// Fetches the files of one commit.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { PRIVATE_FOLDER } from "../files";
import { environmentWith } from "../keys/store";
import { ALLOWED_PROTOCOLS, partsOf } from "./git-url";
import { runProgram } from "./run-program";

/** A supervisor that is started from a git hook inherits these, and they would point git at that repository. */
const OF_ANOTHER_REPOSITORY = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE)$/;
/** A transfer that stalls ends by itself, even if its supervisor has been killed. */
const MAX_STALL_SECONDS = 60;

/** `folder` must not exist. Unlike a clone, a fetch takes a commit as well as a branch or a tag. */
export async function checkOut(source: string, folder: string, signal: AbortSignal): Promise<void> {
  const { url, ref } = partsOf(source);
  const env = {
    ...Object.fromEntries(Object.entries(environmentWith()).filter(([name]) => !OF_ANOTHER_REPOSITORY.test(name))),
    GIT_ALLOW_PROTOCOL: ALLOWED_PROTOCOLS,
    GIT_TERMINAL_PROMPT: "0",
    GIT_HTTP_LOW_SPEED_LIMIT: "1",
    GIT_HTTP_LOW_SPEED_TIME: `${MAX_STALL_SECONDS}`,
  };
  // Named outright, so that git never works on a repository that the root lies in.
  const git = (...args: string[]): Promise<void> =>
    runProgram("git", ["--git-dir=.git", "--work-tree=.", "-c", "core.hooksPath=/dev/null", ...args], {
      cwd: folder,
      env,
      signal,
    });
  mkdirSync(folder, PRIVATE_FOLDER);
  await git("init", "--quiet", "--template=");
  await git("fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", url, ref);
  await git("checkout", "--quiet", "--detach", "FETCH_HEAD");
  rmSync(join(folder, ".git"), { recursive: true });
}
