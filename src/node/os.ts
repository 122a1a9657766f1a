/** `node:os`: one fixed Linux machine. */
import { constants as hostConstants } from "node:os";
import { HOME_DIR, TEMP_DIR, USER } from "../types/machine";
import { hostModule } from "./host-modules";
import { partlySimulated } from "./unsupported";
import { ARCH, CPU_COUNT, FREE_MEMORY_BYTES, PLATFORM, TOTAL_MEMORY_BYTES } from "./process/facts";
import { SIGNALS } from "./process/signals";
import type { Members, Scope } from "./scope";

const LOOPBACK = {
  address: "127.0.0.1",
  netmask: "255.0.0.0",
  family: "IPv4",
  mac: "00:00:00:00:00:00",
  internal: true,
  cidr: "127.0.0.1/8",
};

const CONSTANTS = Object.freeze({ ...hostConstants, signals: SIGNALS });

export const createOs = partlySimulated("os", [], ({ kernel, lifecycle }) => {
  const env = (): Record<string, string | undefined> =>
    (lifecycle.process?.env as Record<string, string>) ?? kernel.env;
  return {
    EOL: "\n",
    devNull: "/dev/null",
    constants: CONSTANTS,
    arch: () => ARCH,
    machine: () => "x86_64",
    endianness: () => "LE",
    platform: () => PLATFORM,
    type: () => "Linux",
    release: () => "6.1.0",
    version: () => "#1 SMP",
    hostname: () => "simulated",
    homedir: () => env().HOME ?? HOME_DIR,
    tmpdir: () => (env().TMPDIR || env().TMP || env().TEMP || TEMP_DIR).replace(/(?<=.)\/$/, ""),
    userInfo(options?: { encoding?: string }) {
      const text = (value: string): string | Buffer => (options?.encoding === "buffer" ? Buffer.from(value) : value);
      return {
        uid: USER.uid,
        gid: USER.gid,
        username: text(USER.name),
        homedir: text(HOME_DIR),
        shell: text("/bin/sh"),
      };
    },
    uptime: () => kernel.uptime() / 1000,
    availableParallelism: () => CPU_COUNT,
    cpus: () =>
      Array.from({ length: CPU_COUNT }, () => ({
        model: "Simulated CPU",
        speed: 2000,
        times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 },
      })),
    loadavg: () => [0, 0, 0],
    totalmem: () => TOTAL_MEMORY_BYTES,
    freemem: () => FREE_MEMORY_BYTES,
    getPriority: () => 0,
    // The plan alone decides who runs.
    setPriority(): void {},
    networkInterfaces: () => ({ lo: [{ ...LOOPBACK }] }),
  };
});

let constants: Members | undefined;

/** `node:constants`, frozen as Node's is, with the simulated disk's flags in place of the host's. */
export function createConstants(scope: Scope): Members {
  if (constants !== undefined) return constants;
  const hostFlags = hostModule("fs").constants as Members;
  const others = Object.entries(hostModule("constants")).filter(([name]) => !(name in hostFlags));
  const flags = (scope.builtin("fs") as Members).constants as Members;
  return (constants = Object.freeze({ ...Object.fromEntries(others), ...SIGNALS, ...flags }));
}
