/** What `fetch` is to send. Node's own `Request` checks the arguments and encodes the body. */
import type { Kernel } from "../../sim/kernel";

export type Header = [name: string, value: string];

export interface Outgoing {
  url: URL;
  method: string;
  headers: Header[];
  body: Uint8Array | ReadableStream<Uint8Array> | undefined;
  redirect: Request["redirect"];
  signal: AbortSignal | undefined;
  /** It follows the signal that it was given only for as long as it lives. */
  source: Request;
}

type Input = Parameters<typeof fetch>[0];

const BOUNDARY = /^multipart\/form-data; boundary=(----formdata-undici-(\d+))$/;
const WITHOUT_BODY = /^(GET|HEAD)$/i;

/** `Headers` forgets the case and the order of names, but Node sends them as they were given. */
function headersOf(request: Request, given: RequestInit["headers"]): Header[] {
  const headers = [...request.headers] as Header[];
  if (given == null || given instanceof Headers) return headers;
  const names = Array.isArray(given) ? given.map(([name]) => String(name)) : Object.keys(given);
  const lower = names.map((name) => name.toLowerCase());
  const place = (name: string): number => (lower.includes(name) ? lower.indexOf(name) : lower.length);
  return headers.sort(([a], [b]) => place(a) - place(b)).map(([name, value]) => [names[place(name)] ?? name, value]);
}

/** Node draws a form's boundary from the host's randomness. */
function reseedBoundary(kernel: Kernel, outgoing: Outgoing, body: Buffer): Buffer {
  for (const header of outgoing.headers) {
    const [, old, digits] = BOUNDARY.exec(header[1]) ?? [];
    if (old === undefined || digits === undefined) continue;
    const seeded = old.slice(0, -digits.length) + digits.replace(/\d/g, () => String(Math.floor(kernel.random() * 10)));
    header[1] = header[1].replace(old, seeded);
    return Buffer.from(body.toString("latin1").replaceAll(old, seeded), "latin1");
  }
  return body;
}

async function readBody(kernel: Kernel, outgoing: Outgoing): Promise<Outgoing> {
  const body = Buffer.from(await outgoing.source.arrayBuffer());
  return { ...outgoing, body: reseedBoundary(kernel, outgoing, body) };
}

export function toOutgoing(kernel: Kernel, input: Input, init: RequestInit | undefined): Outgoing | Promise<Outgoing> {
  const isPlain = !(input instanceof Request);
  const body = init?.body;
  // Text is the usual body, and a web stream for it would cost more than the rest of the request.
  const text = isPlain && typeof body === "string" && !WITHOUT_BODY.test(init?.method ?? "GET") ? body : undefined;
  const source = new Request(input, text === undefined ? init : { ...init, body: undefined });
  const outgoing: Outgoing = {
    url: new URL(source.url),
    method: source.method,
    headers: headersOf(source, init?.headers),
    body: undefined,
    redirect: source.redirect,
    signal: init?.signal ?? (isPlain ? undefined : source.signal),
    source,
  };
  if (text !== undefined) {
    if (!source.headers.has("content-type")) outgoing.headers.push(["content-type", "text/plain;charset=UTF-8"]);
    return { ...outgoing, body: Buffer.from(text) };
  }
  if (source.body === null) return outgoing;
  const isStream = body == null ? false : Symbol.asyncIterator in Object(body);
  return isStream ? { ...outgoing, body: source.body as ReadableStream<Uint8Array> } : readBody(kernel, outgoing);
}
