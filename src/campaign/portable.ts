/** Results as text for another machine, whose checkout may lie in another folder. */
import path from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { decode, encode } from "./codec";

const MAX_UNPACKED_BYTES = 500 * 1024 * 1024;

/** Takes plain data. The checksum of gzip guards it against damage. */
export const pack = (value: unknown, root = process.cwd()): string =>
  gzipSync(JSON.stringify({ root, value: encode(value) })).toString("base64");

/** Paths below the sender's working folder become paths below this one's. Throws if `text` is damaged. */
export function unpack(text: string, here = process.cwd()): unknown {
  const json = gunzipSync(Buffer.from(text, "base64"), { maxOutputLength: MAX_UNPACKED_BYTES }).toString();
  const { root, value } = JSON.parse(json) as { root: string; value: unknown };
  if (root === here) return decode(value);
  const escaped = path.join(root, path.sep).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const below = new RegExp(`(?<![\\w./-])${escaped}`, "g");
  return decode(mapStrings(value, (each) => each.replace(below, () => path.join(here, path.sep))));
}

function mapStrings(json: unknown, change: (text: string) => string): unknown {
  if (typeof json === "string") return change(json);
  if (typeof json !== "object" || json === null) return json;
  if (Array.isArray(json)) return json.map((item) => mapStrings(item, change));
  const { $: type, value } = json as { $?: unknown; value?: unknown };
  // The codec's own text, such as base64, is no path.
  if (type !== undefined && typeof value === "string") return json;
  return Object.fromEntries(Object.entries(json).map(([key, item]) => [change(key), mapStrings(item, change)]));
}
