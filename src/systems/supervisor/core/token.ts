// core/token: the bearer token of the core services and the keys. It is read for each request, so a new one counts at once.
import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { writeFilesDurably } from "../../atomic-write";
import { Refusal } from "../errors";
import { DamagedFile, OWNER_ONLY } from "../files";
import type { Layout } from "../files";
import type { Route } from "../server";

const TOKEN_BYTES = 32;
const MIN_TOKEN_CHARACTERS = 16;

export function createTokenIfNew({ token: path }: Layout): void {
  if (statSync(path, { throwIfNoEntry: false })) return;
  writeFilesDurably([{ path, data: `${randomBytes(TOKEN_BYTES).toString("hex")}\n`, mode: OWNER_ONLY }]);
}

const tokenIn = ({ headers }: IncomingMessage): string | undefined =>
  /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];

export function hasToken({ token: path }: Layout, request: IncomingMessage): boolean {
  const given = tokenIn(request);
  if (given === undefined) return false;
  const token = readFileSync(path, "utf8").trim();
  if (!/^[!-~]+$/.test(token) || token.length < MIN_TOKEN_CHARACTERS)
    throw new DamagedFile(path, `it is not one word of at least ${MIN_TOKEN_CHARACTERS} ASCII characters`);
  return timingSafeEqual(digest(given), digest(token));
}

export function requireToken(layout: Layout, request: IncomingMessage, response: ServerResponse): void {
  if (hasToken(layout, request)) return;
  response.setHeader("www-authenticate", "Bearer");
  const fault = tokenIn(request) ? "the bearer token is wrong" : "a bearer token is needed";
  throw new Refusal(`${fault}. Send the one in the root's core/token, as "Authorization: Bearer TOKEN"`, 401);
}

export const guarded =
  (layout: Layout, handle: Route["handle"]): Route["handle"] =>
  (incoming) => {
    requireToken(layout, incoming.request, incoming.response);
    return handle(incoming);
  };

/** Digests have one length, which a comparison in constant time needs. */
const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
