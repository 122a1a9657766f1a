/** Windows paths. Drive C: is the root of the simulation's tree, and there is no other drive or share. */
import { posix, win32 } from "node:path";
import { EXEC_PATH } from "../../../types/machine";
import type { Syscall } from "../../../types/syscall";
import type { PathSyntax } from "../operating-system";

const DEVICE_PREFIX = /^\/\/[?.]\//;
const PIPE = /^[\\/]{2}[?.][\\/]pipe[\\/]/i;
/** Nearly every path: it is whole, has nothing to remove, and is not Node's own. */
const PLAIN = /^C:(?:\\(?!\.\.?(?:\\|$))[^\\/:]+)+(?<!\.exe)$/i;
/** From Microsoft's "Naming Files, Paths, and Namespaces". A device's name is reserved with any extension too. */
// eslint-disable-next-line no-control-regex
const RESERVED = /[<>:"|?*\x01-\x1f]|(?:^|\/)(?:CON|PRN|AUX|NUL|(?:COM|LPT)[1-9¹²³])(?:[./]|$)/i;

/** As Node does before each call, it removes `..` and a trailing separator without a look at the disk. */
function inward(given: string): string {
  if (PLAIN.test(given)) return given.slice("C:".length).replaceAll("\\", "/");
  const slashed = given.replaceAll("\\", "/");
  if (slashed === "" || /^\/\/[?.]\/nul$/i.test(slashed)) return slashed && "/dev/null";
  // The colon of another drive, or of this stand-in for a share, makes a name that no file can have.
  const local = slashed.replace(DEVICE_PREFIX, "").replace(/^\/\/(?=[^/])/, "/UNC:/");
  const path = posix.normalize(local.replace(/^c:/i, "").replace(/^[a-z]:/i, "/$&/")).replace(/(?<=.)\/$/, "");
  return path.toLowerCase() === `${EXEC_PATH}.exe` ? EXEC_PATH : path;
}

function outward(path: string): string {
  return (path.startsWith("/") ? `C:${path}` : path).replaceAll("/", "\\") + (path === EXEC_PATH ? ".exe" : "");
}

export const paths: PathSyntax = { module: win32, inward, outward };

export const hasReservedName = (path: string): boolean => RESERVED.test(path);

export function receive(call: Syscall): Syscall {
  if ((call.name === "listen" || call.name === "connect") && "path" in call.address) {
    const { path } = call.address;
    // Like an abstract socket, a named pipe is on no disk and goes with its server.
    return { ...call, address: { path: PIPE.test(path) ? `\0${path.replace(PIPE, "").toLowerCase()}` : inward(path) } };
  }
  if (!("path" in call)) return call;
  if ("to" in call) return { ...call, path: inward(call.path), to: inward(call.to) };
  if ("target" in call) return { ...call, path: inward(call.path), target: inward(call.target) };
  return { ...call, path: inward(call.path) };
}
