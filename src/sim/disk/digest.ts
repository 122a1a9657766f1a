/**
 * Digests of what programs can see on a disk. Two disks that were forked from one snapshot and have the same digests give
 * the same result to every call. Only what differs from the snapshot is read, so untouched files cost nothing.
 */
import { hash } from "node:crypto";
import type { Inode } from "./inode";
import type { Volume } from "./volume";

/** Up to this size, a file's bytes are cheaper to put into the text than to digest by themselves. */
const MAX_INLINE_BYTES = 256;

export interface DiskDigest {
  /** Names, bytes, modes, owners and links. */
  contents: string;
  /** What only a `stat` shows: times, holes and inode numbers, those yet to be given included. */
  incidental: string;
}

const attributesOf = ({ mode, owner, links, symlink, hostPath = "", ino }: Inode, folder: boolean): string =>
  `${mode} ${owner.uid} ${owner.gid} ${symlink}\0${hostPath}\0${!folder && links > 1 ? `${links} ${ino}` : ""}`;

const sameBytes = (a: Buffer, b: Buffer): boolean =>
  a.length === b.length && ((a.buffer === b.buffer && a.byteOffset === b.byteOffset) || a.equals(b));

export function digestOf(volume: Volume, snapshot: Volume): DiskDigest {
  let contents = "";
  let incidental = volume.nextInodeNumbers;
  const folders: [path: string, folder: Inode, original: Inode | undefined][] = [["", volume.root, snapshot.root]];
  for (const [folderPath, folder, originalFolder] of folders) {
    const { children } = folder.entry;
    const before = originalFolder?.entry.children;
    // A name that is still only in the folder's template is as it was, unless the folder has moved.
    const others = folder.template === originalFolder ? undefined : (before ?? folder.template?.entry.children);
    for (const name of [...(others ? new Set([...children.keys(), ...others.keys()]) : children.keys())].sort()) {
      const path = `${folderPath}/${name}`;
      const [node, original] = [volume.held(folder, name), before?.get(name)?.node];
      if (!node) {
        const isReal = folder.hostPath !== undefined && volume.host?.status(folder.hostPath, name);
        if (original ?? isReal) contents += `${path}\0removed\0`;
        continue;
      }
      const { ino, atimeMs, mtimeMs, ctimeMs, birthtimeMs, holes, links } = node;
      incidental += `${path}\0${ino} ${links} ${atimeMs} ${mtimeMs} ${ctimeMs} ${birthtimeMs} ${holes?.within(0, node.getSize()).join()}\0`;
      const isFolder = node.isDirectory();
      const attributes = attributesOf(node, isFolder);
      const unchanged =
        original !== undefined &&
        attributes === attributesOf(original, isFolder) &&
        (isFolder ? ino === original.ino : sameBytes(node.share(), original.share()));
      if (isFolder) folders.push([path, node, unchanged || node.origin === "host" ? original : undefined]);
      if (unchanged || node.origin === "host") continue;
      const bytes = node.share();
      const text = bytes.length > MAX_INLINE_BYTES ? hash("sha1", bytes, "base64") : bytes.toString("latin1");
      contents += `${path}\0${attributes} ${bytes.length} ${text}\0`;
    }
  }
  const { mode, mtimeMs, ctimeMs } = volume.root;
  return {
    contents: hash("sha1", `${mode} ${contents}`, "base64"),
    incidental: hash("sha1", `${mtimeMs} ${ctimeMs} ${incidental}`, "base64"),
  };
}
