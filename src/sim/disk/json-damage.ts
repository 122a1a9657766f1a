/** Spoils one value of a JSON or JSON-lines file, and leaves every other byte as it was. */
import type { Choose } from "../../types/machine";
import { oneOf } from "./choices";

export type JsonDamageKind = "trailingComma" | "missingField" | "wrongType" | "null" | "array";

interface Value {
  readonly start: number;
  end: number;
  readonly parent: Value | undefined;
  /** Its name in an object, as written, or its index in an array. */
  readonly key: string | number;
  /** Where its name starts, if it has one. */
  readonly memberStart: number;
  readonly members: Value[];
}

interface Edit {
  readonly value: Value;
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** A byte order mark, in text that has one character for each byte. */
const BOM = "\xef\xbb\xbf";
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s"[\]{},:]+/g;
const CONTAINER_LINE = /^[ \t]*[[{].*$/gm;

export function damageJson(
  bytes: Buffer,
  kind: JsonDamageKind,
  choose: Choose,
): { bytes: Buffer; detail: string } | undefined {
  const raw = bytes.toString("latin1");
  const text = raw.startsWith(BOM) ? " ".repeat(BOM.length) + raw.slice(BOM.length) : raw;
  const isOneDocument = isJson(text);
  const documents = isOneDocument
    ? [valuesOf(text, 0)]
    : [...text.matchAll(CONTAINER_LINE)].filter(([line]) => isJson(line)).map((line) => valuesOf(line[0], line.index));
  const candidates = documents
    .map((values) => values.flatMap((value) => editOf(text, value, kind) ?? []))
    .filter((edits) => edits.length > 0);
  if (candidates.length === 0) return undefined;

  const edit = oneOf(choose, oneOf(choose, candidates));
  const where = pathOf(edit.value) + (isOneDocument ? "" : ` on line ${text.slice(0, edit.start).split("\n").length}`);
  const detail =
    kind === "trailingComma"
      ? `a trailing comma added to ${where}`
      : `${where} ${kind === "missingField" ? "removed" : `replaced by ${edit.text}`}`;
  return { bytes: Buffer.from(raw.slice(0, edit.start) + edit.text + raw.slice(edit.end), "latin1"), detail };
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The values of a valid document that begins at `base` in the file, outermost first. */
function valuesOf(document: string, base: number): Value[] {
  const values: Value[] = [];
  let parent: Value | undefined;
  let name: RegExpExecArray | undefined;
  for (const token of document.matchAll(TOKEN)) {
    const start = base + token.index;
    if (parent && (token[0] === "}" || token[0] === "]")) {
      parent.end = start + 1;
      parent = parent.parent;
    } else if (parent && !name && document[parent.start - base] === "{") {
      name = token;
    } else {
      const key = name?.[0] ?? parent?.members.length ?? 0;
      const memberStart = base + (name ?? token).index;
      const value: Value = { start, end: start + token[0].length, parent, key, memberStart, members: [] };
      values.push(value);
      parent?.members.push(value);
      name = undefined;
      if (token[0] === "{" || token[0] === "[") parent = value;
    }
  }
  return values;
}

function editOf(text: string, value: Value, kind: JsonDamageKind): Edit | undefined {
  const first = text[value.start];
  const replace = (by: string): Edit => ({ value, start: value.start, end: value.end, text: by });
  switch (kind) {
    case "trailingComma": {
      if (first !== "{" && first !== "[") return undefined;
      const at = value.members.at(-1)?.end ?? value.start + 1;
      return { value, start: at, end: at, text: "," };
    }
    case "missingField": {
      if (!value.parent || typeof value.key !== "string") return undefined;
      const { members } = value.parent;
      // One of the commas around it goes with it.
      if (members.at(-1) === value) {
        return { value, start: members.at(-2)?.end ?? value.memberStart, end: value.end, text: "" };
      }
      return { value, start: value.memberStart, end: text.indexOf(",", value.end) + 1, text: "" };
    }
    case "wrongType":
      if (!value.parent && value.members.length > 0) return undefined;
      return replace(first === '"' ? "42" : first === "[" ? "{}" : '"text"');
    case "null":
      return first === "n" ? undefined : replace("null");
    case "array":
      return first === "[" ? undefined : replace("[]");
  }
}

function pathOf(value: Value): string {
  let path = "";
  for (let at = value; at.parent; at = at.parent) {
    path = (/^"[A-Za-z_]\w*"$/.test(`${at.key}`) ? `.${`${at.key}`.slice(1, -1)}` : `[${at.key}]`) + path;
  }
  return path === "" ? "the JSON value" : Buffer.from(`$${path}`, "latin1").toString();
}
