/** `node:os`: one fixed machine for each operating system. */
import { constants as hostConstants } from "node:os";
import { HOME_DIR, TEMP_DIR, USER } from "../types/machine";
import { hostModule } from "./host-modules";
import { partlySimulated } from "./unsupported";
import { ARCH, CPU_COUNT, FREE_MEMORY_BYTES, TOTAL_MEMORY_BYTES } from "./process/facts";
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
  const { platform, facts, paths, environment, signals, isPosix } = kernel.os;
  const home = paths.outward(HOME_DIR);
  return {
    EOL: facts.EOL,
    devNull: facts.devNull,
    constants: signals ? Object.freeze({ ...CONSTANTS, signals }) : CONSTANTS,
    arch: () => ARCH,
    machine: () => "x86_64",
    endianness: () => "LE",
    platform: () => platform,
    type: () => facts.type,
    release: () => facts.release,
    version: () => facts.version,
    hostname: () => "simulated",
    homedir: () => env()[environment.home] ?? home,
    tmpdir: () => {
      const folder = environment.temp.map((name) => env()[name]).find(Boolean) ?? paths.outward(TEMP_DIR);
      return folder.endsWith(paths.module.sep) && folder !== paths.outward("/") ? folder.slice(0, -1) : folder;
    },
    userInfo(options?: { encoding?: string }) {
      const text = (value: string): string | Buffer => (options?.encoding === "buffer" ? Buffer.from(value) : value);
      return {
        uid: isPosix ? USER.uid : -1,
        gid: isPosix ? USER.gid : -1,
        username: text(USER.name),
        homedir: text(home),
        shell: isPosix ? text("/bin/sh") : null,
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
