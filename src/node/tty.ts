/** `node:tty`. No descriptor is a terminal, but its classes can be asked about colours. */
import { Socket } from "node:net";
import type { WriteStream as HostStream } from "node:tty";
import { withCode } from "./errors";
import { hostModule } from "./host-modules";
import type { Members } from "./scope";
import { partlySimulated } from "./unsupported";

function notATerminal(): never {
  const message = "TTY initialization failed: uv_tty_init returned EINVAL (invalid argument)";
  throw withCode(Object.assign(new Error(message), { name: "SystemError" }), "ERR_TTY_INIT_FAILED");
}

export const createTty = partlySimulated("tty", [], (scope): Members => {
  const { prototype: host } = hostModule("tty").WriteStream as typeof HostStream;
  const ownEnv = (): object => ({ ...(scope.builtin("process") as NodeJS.Process).env });
  function ReadStream(): void {
    notATerminal();
  }
  function WriteStream(): void {
    notATerminal();
  }
  for (const Stream of [ReadStream, WriteStream]) {
    Object.setPrototypeOf(Stream, Socket);
    Object.setPrototypeOf(Stream.prototype, Socket.prototype);
  }
  Object.assign(WriteStream.prototype as object, {
    isTTY: true,
    getColorDepth: (env = ownEnv()) => host.getColorDepth(env),
    hasColors: (count?: number | object, env?: object) =>
      typeof count === "number" ? host.hasColors(count, env ?? ownEnv()) : host.hasColors(count ?? ownEnv()),
  });
  return { isatty: () => false, ReadStream, WriteStream };
});
