/** What loaders of native addons use of `process`: its report, to learn which libc this is, and `dlopen`. */
import { withCode } from "../errors";
import type { Members, Scope } from "../scope";
import { refusing } from "../unsupported";
import { ARCH, GLIBC_VERSION } from "./facts";

function getReport(scope: Scope): object {
  const { pid, argv, version, versions, env } = scope.builtin("process") as NodeJS.Process;
  const os = scope.builtin("os") as typeof import("node:os");
  return {
    header: {
      event: "JavaScript API",
      trigger: "GetReport",
      filename: null,
      processId: pid,
      cwd: scope.kernel.os.paths.outward(scope.kernel.cwd()),
      commandLine: [...argv],
      nodejsVersion: version,
      ...(scope.kernel.os.hasProc && { glibcVersionRuntime: GLIBC_VERSION, glibcVersionCompiler: GLIBC_VERSION }),
      wordSize: 64,
      arch: ARCH,
      platform: scope.kernel.os.platform,
      componentVersions: { ...versions },
      osName: os.type(),
      osRelease: os.release(),
      osMachine: os.machine(),
      host: os.hostname(),
    },
    libuv: [],
    workers: [],
    environmentVariables: { ...env },
    sharedObjects: ["/lib/x86_64-linux-gnu/libc.so.6", "/lib64/ld-linux-x86-64.so.2"],
  };
}

export const createReport = (scope: Scope): Members => ({
  getReport: () => getReport(scope),
  writeReport: refusing(scope.kernel, "process.report.writeReport"),
});

export const createDlopen =
  ({ kernel }: Scope) =>
  (_module: unknown, path: unknown): never => {
    kernel.noteMissing({ kind: "addon", name: String(path) });
    const message = `${String(path)}: cannot open shared object file: No such file or directory`;
    throw withCode(new Error(message), "ERR_DLOPEN_FAILED");
  };
