import { inspect } from "node:util";
import type { Table } from "../files";

/** A shorter value is a setting such as `true`, and would match ordinary words. */
const MIN_SECRET_CHARACTERS = 6;
const WHOLE = { breakLength: Infinity, maxStringLength: Infinity };

/** As it is, inside a JSON string, as `console.log` quotes it, inside a URL or a form, and line by line. */
function spellingsOf(value: string): string[] {
  const lines = value.split(/[\r\n]/).filter((line) => line.trim().length >= MIN_SECRET_CHARACTERS);
  const quoted = [JSON.stringify(value), inspect(value, WHOLE)].map((text) => text.slice(1, -1));
  const encoded = [encodeURIComponent(value), new URLSearchParams({ "": value }).toString().slice(1)];
  return [...new Set([value, ...quoted, ...encoded, ...lines])];
}

/** For a message that other people's code has written: each key's value gives way to `$NAME`. */
export function redact(message: string, keys: Table<string>): string {
  return Object.entries(keys)
    .filter(([, value]) => value.length >= MIN_SECRET_CHARACTERS)
    .flatMap(([name, value]) => spellingsOf(value).map((spelling) => ({ name, spelling })))
    .sort((a, b) => b.spelling.length - a.spelling.length)
    .reduce((text, { name, spelling }) => text.replaceAll(spelling, () => `$${name}`), message);
}
