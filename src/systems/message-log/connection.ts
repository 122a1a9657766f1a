// One client's requests, answered in order. While the client does not read its replies, nothing more of it is read.
import type { Socket } from "node:net";
import { LineSplitter, type Line } from "./lines";
import { MAX_REQUEST_BYTES } from "./protocol";
import { answerLine, refusal } from "./rpc";
import type { Store } from "./store";

/** `socket` must allow a half-open connection, so that a client can stop sending and still get its replies. */
export function serve(socket: Socket, store: Store): void {
  const splitter = new LineSplitter(MAX_REQUEST_BYTES);
  const backlog: Iterator<string, void>[] = [];
  let ended = false;

  function* answerAll(lines: Line[]): Generator<string, void> {
    for (const line of lines) yield* answerLine(store, line);
  }

  function pump(): void {
    while (backlog[0] && socket.writable) {
      if (socket.writableNeedDrain) return void socket.pause();
      const piece = backlog[0].next();
      if (piece.done) backlog.shift();
      else socket.write(piece.value);
    }
    if (ended) socket.end();
    else socket.resume();
  }

  socket.on("data", (chunk: Buffer) => {
    backlog.push(answerAll(splitter.push(chunk)));
    pump();
  });
  socket.on("end", () => {
    ended = true;
    if (splitter.rest.toString().trim() !== "")
      backlog.push([refusal("PARSE_ERROR", "The last request has no newline, so it was not run")].values());
    pump();
  });
  socket.on("drain", pump);
  // A client that has gone needs no answer.
  socket.on("error", () => socket.destroy());
}
