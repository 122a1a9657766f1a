/** Splitting a path, and hashing its names for each lookup, cost more than the rest of a system call. So both are done once. */

const MAX_REMEMBERED_PATHS = 10_000;
const remembered = new Map<string, readonly string[]>();

/** One call walks its path several times. */
let latest = { path: "", names: [] as readonly string[] };

/** The names in a path, without the empty ones. */
export function namesIn(path: string): readonly string[] {
  if (path !== latest.path) latest = { path, names: recall(path) };
  return latest.names;
}

function recall(path: string): readonly string[] {
  let names = remembered.get(path);
  if (names === undefined) {
    if (remembered.size >= MAX_REMEMBERED_PATHS) remembered.clear();
    remembered.set(path, (names = path.split("/").filter(Boolean)));
  }
  return names;
}
