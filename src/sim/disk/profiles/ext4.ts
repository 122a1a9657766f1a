/** Linux's ext4, with `data=ordered` and `auto_da_alloc`. One journal orders all its metadata. */
import type { Profile } from "./profile";

export const ext4 = {
  name: "ext4",
  crash: {
    namesInOrder: true,
    attributesInOrder: true,
    fileSyncKeepsName: true,
    dataBeforeReplace: true,
    dataBeforeSize: true,
    syncWriteKeepsPages: true,
  },
} as const satisfies Profile;
