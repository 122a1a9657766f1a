/** What a process can learn of its machine and of itself. It is the same on every host, apart from Node's version. */
import { RESIDENT_BYTES } from "../../types/machine";

export { CPU_COUNT, FREE_MEMORY_BYTES, TOTAL_MEMORY_BYTES } from "../../types/machine";

export const ARCH = "x64";
export const GLIBC_VERSION = "2.36";

/** How a parent tells its child what the `spawn` call has no field for. The child's `process.env` shows neither. */
export const ARGV0_VARIABLE = "POWERCUT_ARGV0";
export const SERIALIZATION_VARIABLE = "NODE_CHANNEL_SERIALIZATION_MODE";

const MIB = 1024 * 1024;
export const HEAP_LIMIT_BYTES = 2048 * MIB;

export const MEMORY_USAGE = {
  rss: RESIDENT_BYTES,
  heapTotal: 32 * MIB,
  heapUsed: 16 * MIB,
  external: MIB,
  arrayBuffers: 0,
};

export const RESOURCE_USAGE = {
  ...Object.fromEntries(
    `userCPUTime systemCPUTime sharedMemorySize unsharedDataSize unsharedStackSize minorPageFault majorPageFault swappedOut
    fsRead fsWrite ipcSent ipcReceived signalsCount voluntaryContextSwitches involuntaryContextSwitches`
      .split(/\s+/)
      .map((name) => [name, 0]),
  ),
  maxRSS: MEMORY_USAGE.rss / 1024,
};
