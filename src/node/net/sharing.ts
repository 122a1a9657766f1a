/** Where `node:cluster` hooks into a worker's servers. */
import type net from "node:net";
import { restorable } from "../../heap/recording";
import type { Address } from "../../types/syscall";

export interface ListenerSharing {
  /** Gives the address as the primary would bind it, and the name under which the workers share it. `given` is the host or path, if the program named one. */
  share:
    ((server: net.Server, address: Address, given: string | null) => { address: Address; pool: string }) | undefined;
}

export const createListenerSharing = (): ListenerSharing => restorable({ share: undefined });
