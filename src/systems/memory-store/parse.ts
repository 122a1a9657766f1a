// Bytes to text, and text to a JSON object. Never throws, and does not rely on the wording of V8's errors.
import { faulty, type Parsed } from "./faults";

export type JsonObject = Record<string, unknown>;

/** JSON.parse takes any depth, but JSON.stringify would overflow the stack at the next save. */
export const MAX_NESTING_LEVELS = 64;

const UTF8 = new TextDecoder("utf-8", { fatal: true });

/** Drops a BOM and turns CRLF into LF, so that an editor's habits change nothing. */
export function parseText(input: string | Uint8Array): Parsed<string> {
  let text: string;
  try {
    text = typeof input === "string" ? input : UTF8.decode(input);
  } catch {
    return faulty("torn-utf8", "is not valid UTF-8");
  }
  if (text.trim() === "") return faulty("empty", "is empty");
  return { ok: true, value: text.replace(/^\uFEFF+/, "").replace(/\r\n?/g, "\n") };
}

export function parseObject(input: string | Uint8Array, maxLevels = MAX_NESTING_LEVELS): Parsed<JsonObject> {
  const text = parseText(input);
  if (!text.ok) return text;
  let value: unknown;
  try {
    value = JSON.parse(text.value);
  } catch {
    return diagnose(text.value);
  }
  if (!isObject(value)) return faulty("not-an-object", `holds ${describeValue(value)}, not an object`);
  if (isDeeperThan(value, maxLevels)) return faulty("too-deep", `is nested more than ${maxLevels} levels deep`);
  return { ok: true, value };
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function describeValue(value: unknown): string {
  if (Array.isArray(value)) return "an array";
  if (isObject(value)) return "an object";
  if (typeof value === "string") return value === "" ? "an empty string" : "a string";
  return String(value);
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((member) => isDeeperThan(member, levels - 1));
}

/** Says why JSON.parse refused `text`. */
function diagnose(text: string): Parsed<never> {
  let openBrackets = 0;
  let inString = false;
  let previous = "";
  for (let index = 0; index < text.length; index++) {
    const character = text.charAt(index);
    if (inString) {
      if (character === "\\") index++;
      inString = character !== '"';
    } else if (character.trim() !== "") {
      inString = character === '"';
      if ("{[".includes(character)) openBrackets++;
      if ("}]".includes(character)) {
        if (previous === ",") return faulty("trailing-comma", "has a trailing comma");
        openBrackets--;
      }
      previous = character;
    }
  }
  if (inString || openBrackets > 0) return faulty("cut-off", "is cut off before its JSON ends");
  return faulty("invalid-json", "is not valid JSON");
}
