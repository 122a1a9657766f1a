/** What portable code may rely on: only what was synced is certain to survive. */
import type { Profile } from "./profile";

export const posix = {
  name: "posix",
  crash: {
    namesInOrder: false,
    attributesInOrder: false,
    fileSyncKeepsName: false,
    dataBeforeReplace: false,
    dataBeforeSize: false,
    syncWriteKeepsPages: false,
  },
} as const satisfies Profile;
