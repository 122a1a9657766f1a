// Passes what a service prints on to the supervisor's own output, without the keys. Done from outside the service, it also
// covers a crash, a logger that writes to the descriptor, and the service's children.
import type { ChildProcess } from "node:child_process";
import type { Readable } from "node:stream";
import { log, messageOf } from "../errors";
import type { Table } from "../files";
import { redact } from "./redact";

const MAX_LINE_CHARACTERS = 1024 * 1024;

/** Does nothing for a child whose output is no pipe. `keys` is asked at each line. */
export function relayRedacted({ stdout, stderr }: ChildProcess, keys: () => Table<string>): void {
  for (const [input, print] of [[stdout, console.log] as const, [stderr, console.error] as const]) {
    if (!input) continue;
    eachLine(input, (line) => {
      if (line.length > MAX_LINE_CHARACTERS) return log(`a line of over ${MAX_LINE_CHARACTERS} characters is left out`);
      try {
        print(redact(line, keys()));
      } catch (error) {
        log(`a line is left out, since the keys cannot be read: ${messageOf(error)}`);
      }
    });
  }
}

/** Unlike `readline`, it stops collecting a line that is too long, which could fill the supervisor's memory. */
function eachLine(input: Readable, onLine: (line: string) => void): void {
  let line = "";
  input.setEncoding("utf8").on("data", (text: string) => {
    for (const [index, piece] of text.split("\n").entries()) {
      if (index > 0) {
        onLine(line);
        line = "";
      }
      if (line.length <= MAX_LINE_CHARACTERS) line += piece;
    }
  });
  input.on("end", () => line && onLine(line)).on("error", (error) => log(messageOf(error)));
}
