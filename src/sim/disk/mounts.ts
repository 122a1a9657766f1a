/** Makes a file or folder a file system of its own. No name moves across its border, and its own name cannot be replaced. */
import { UsageError } from "../../types/errors";
import { USER } from "../../types/machine";
import { Errno } from "../../types/syscall";
import { deviceBelow, type Inode } from "./inode";
import { ROOT, S_IFDIR } from "./linux";
import { namesIn } from "./path-names";
import { PathWalker } from "./path-walker";
import type { Volume } from "./volume";

function findOrMake(volume: Volume, path: string): Inode {
  const paths = new PathWalker(volume, ROOT, "/");
  let [inode, reached] = [volume.root, ""];
  for (const name of namesIn(path)) {
    const place = paths.place((reached += `/${name}`), true);
    if (place instanceof Errno)
      throw new UsageError(`machine.mounts has ${path}, which gives ${place.code}`, "Name a file or a folder.");
    inode = place.inode ?? volume.newInode(S_IFDIR | 0o755, USER);
    if (!place.inode) volume.change({ folder: place.folder, name: place.name, before: undefined, after: inode });
  }
  return inode;
}

/** What is at each of `paths` stays there. Where nothing is, an empty folder is made. The volume must be a whole copy. */
export function mount(volume: Volume, paths: readonly string[]): void {
  const roots = paths.map((path) => findOrMake(volume, path));
  for (const [index, root] of roots.entries()) [root.isMountPoint, root.device] = [true, index + 1];
  for (const { node, parent } of volume.entries()) {
    if (parent && !node.isMountPoint) node.device = deviceBelow(parent.node, node);
  }
  volume.resetJournals();
}
