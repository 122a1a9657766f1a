/** What must hold of the tree after a power loss. A breach is a bug in powercut, and must never be blamed on a program. */
import { ensure } from "../../types/errors";
import type { Entry, Inode } from "./inode";

/**
 * `entries` are those of the files that the run has touched, so this costs no more than the crash did. That each folder
 * has one parent, and so that there is no cycle, is asserted by `Volume.entries` as it finds them.
 */
export function ensureLinkCounts(entries: readonly Entry[]): void {
  const links = new Map<Inode, number>();
  const add = (inode: Inode, count: number): void => void links.set(inode, (links.get(inode) ?? 0) + count);
  for (const { node, parent } of entries) {
    add(node, node.isDirectory() ? 2 : 1);
    if (node.isDirectory() && parent) add(parent.node, 1);
  }
  for (const { node } of entries) {
    // These folders hold more than has been looked up.
    if (node.isDirectory() && (node.hostPath !== undefined || node.template)) continue;
    ensure(node.links === links.get(node), "after a power loss, an inode's link count matches its names");
  }
}
