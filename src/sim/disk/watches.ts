/** Tells watchers of changes as inotify does. A watch follows its inode, so one on a file that is replaced goes deaf. */
import type { Entry, Inode } from "./inode";

export type WatchListener = (event: "rename" | "change", filename: string) => void;

interface Watch {
  inode: Inode;
  /** The last part of the path that was watched. */
  name: string;
  recursive: boolean;
  listener: WatchListener;
}

export class Watches {
  private all: readonly Watch[] = [];

  /** Gives the function that ends the watch. */
  add(watch: Watch): () => void {
    this.all = [...this.all, watch];
    return () => void (this.all = this.all.filter((other) => other !== watch));
  }

  /** A name in `folder` was made, removed or given to another inode. `before` is what it named. */
  renamed(folder: Inode, name: string, before: Inode | undefined): void {
    for (const watch of this.all) {
      if (watch.inode === before) watch.listener("rename", watch.name);
      const prefix = pathWithin(watch, folder);
      if (prefix !== undefined) watch.listener("rename", prefix + name);
    }
  }

  /** The bytes or attributes of `inode` changed. */
  changed(inode: Inode): void {
    for (const watch of this.all) {
      // Node calls every event on a folder a rename.
      const event = inode.isDirectory() ? "rename" : "change";
      if (watch.inode === inode) watch.listener(event, watch.name);
      else for (const name of namesOf(inode, watch.inode, watch.recursive)) watch.listener(event, name);
    }
  }
}

function pathWithin({ inode, recursive }: Watch, folder: Inode): string | undefined {
  let prefix = "";
  for (let entry: Entry | undefined = folder.entry; entry; entry = recursive ? entry.parent : undefined) {
    if (entry.node === inode) return prefix;
    prefix = `${entry.name}/${prefix}`;
  }
  return undefined;
}

function namesOf(inode: Inode, folder: Inode, recursive: boolean): string[] {
  if (!folder.isDirectory()) return [];
  return [...folder.entry.children].flatMap(([name, child]) => {
    if (child?.node === inode) return [name];
    return child && recursive ? namesOf(inode, child.node, true).map((rest) => `${name}/${rest}`) : [];
  });
}
