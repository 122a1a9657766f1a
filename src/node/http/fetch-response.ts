/** Turns a message of Node's client into the `Response` of `fetch`. */
import type { IncomingMessage } from "node:http";
import type { Readable, Transform } from "node:stream";
import type { Scope } from "../scope";
import { createZlib } from "../zlib";
import { toCause } from "./fetch-exchange";
import type { Header, Outgoing } from "./fetch-request";

/** So much of a body is taken though nobody reads it, which frees its connection for the next request. */
const READ_AHEAD_BYTES = 64 * 1024;
const WITHOUT_BODY = new Set([204, 205, 304]);
const MAX_STATUS = 599;
const DECODERS: Record<string, string> = {
  gzip: "createGunzip",
  "x-gzip": "createGunzip",
  deflate: "createInflate",
  br: "createBrotliDecompress",
};

/** The message first, then a decoder for each of its codings. */
function decode(scope: Scope, message: IncomingMessage): Readable[] {
  const codings = message.headers["content-encoding"]?.toLowerCase().split(/\s*,\s*/) ?? [];
  const stages: Readable[] = [message];
  if (!codings.every((coding) => Object.hasOwn(DECODERS, coding))) return stages;
  for (const coding of codings.reverse()) {
    const create = scope.get(createZlib)[DECODERS[coding] as string] as () => Transform;
    stages.push((stages.at(-1) as Readable).pipe(create()));
  }
  return stages;
}

function toBody(stages: Readable[], signal: AbortSignal | undefined): ReadableStream {
  const last = stages.at(-1) as Readable;
  let open = true;
  let abort: () => void;
  function finish(): void {
    open = false;
    signal?.removeEventListener("abort", abort);
  }
  function discard(): void {
    finish();
    for (const stage of stages) stage.destroy();
  }
  function start(controller: ReadableByteStreamController): void {
    const fail = (error: unknown): void => {
      if (open) controller.error(error);
      discard();
    };
    const terminate = (error: Error): void => fail(new TypeError("terminated", { cause: toCause(error) }));
    abort = () => fail(signal?.reason);
    if (signal?.aborted) return abort();
    signal?.addEventListener("abort", abort);
    if (stages[0]?.errored) terminate(stages[0].errored);
    for (const stage of stages) stage.on("error", terminate);
    last.on("data", (chunk: Buffer) => {
      if (!open) return;
      // The stream takes the whole of a chunk's memory, which a Buffer shares with others.
      controller.enqueue(new Uint8Array(chunk));
      if ((controller.desiredSize ?? 0) <= -READ_AHEAD_BYTES) last.pause();
    });
    last.on("end", () => {
      if (!open) return;
      finish();
      controller.close();
      controller.byobRequest?.respond(0);
    });
  }
  return new ReadableStream({ type: "bytes", start, pull: () => void last.resume(), cancel: discard });
}

/** The constructor of `Response` cannot set these. */
function withFacts(response: Response, facts: PropertyDescriptorMap): Response {
  const clone = (): Response => withFacts(Response.prototype.clone.call(response), facts);
  return Object.defineProperties(response, { ...facts, clone: { value: clone, writable: true, configurable: true } });
}

export function toResponse(scope: Scope, request: Outgoing, message: IncomingMessage, redirected: boolean): Response {
  const { statusCode: status = 0, statusMessage: statusText, rawHeaders } = message;
  const headers: Header[] = [];
  for (let at = 0; at < rawHeaders.length; at += 2) headers.push([rawHeaders[at], rawHeaders[at + 1]] as Header);

  const isEmpty = request.method === "HEAD" || WITHOUT_BODY.has(status);
  if (isEmpty) message.resume();
  const body = isEmpty ? null : toBody(decode(scope, message), request.signal);
  return withFacts(new Response(body, { status: Math.min(status, MAX_STATUS), statusText, headers }), {
    url: { value: request.url.href.replace(/#.*/, "") },
    type: { value: "basic" },
    redirected: { value: redirected },
    ...(status > MAX_STATUS && { status: { value: status } }),
  });
}
