/** Spoils the bytes of a file. The result always differs from the original, and choice 0 is the simplest variant. */
import { type Choose, type DamageKind, PAGE_BYTES, SECTOR_BYTES } from "../../types/machine";
import { below, modeOf, oneOf, partOf } from "./choices";
import { NO_BYTES } from "./contents";
import { damageJson } from "./json-damage";

type ContentDamageKind = Exclude<DamageKind, "delete">;

interface Damaged {
  readonly bytes: Buffer;
  readonly detail: string;
}

/** What to try when a kind cannot apply. Garbage can be appended to anything. */
const FALLBACK: Record<ContentDamageKind, ContentDamageKind> = {
  trailingComma: "wrongType",
  missingField: "wrongType",
  null: "wrongType",
  array: "wrongType",
  wrongType: "truncate",
  truncate: "flipBit",
  zeroBlock: "flipBit",
  flipBit: "appendGarbage",
  empty: "appendGarbage",
  appendGarbage: "appendGarbage",
};

const GARBAGE: readonly (readonly [bytes: Buffer, description: string])[] = [
  [Buffer.from("garbage"), '"garbage"'],
  [Buffer.from("garbage\n"), 'the line "garbage"'],
  [Buffer.alloc(16), "16 zero bytes"],
  [Buffer.from("fffe80c3289f0a00deadbeef7b22ff01", "hex"), "16 bytes that are not UTF-8"],
];

const NEWLINE = 0x0a;

export function damageBytes(
  bytes: Buffer,
  kind: ContentDamageKind,
  choose: Choose,
): Damaged & { kind: ContentDamageKind } {
  const damaged = attempt(bytes, kind, choose);
  return damaged ? { ...damaged, kind } : damageBytes(bytes, FALLBACK[kind], choose);
}

function attempt(bytes: Buffer, kind: ContentDamageKind, choose: Choose): Damaged | undefined {
  switch (kind) {
    case "empty":
      return bytes.length > 0 ? { bytes: NO_BYTES, detail: `emptied of its ${bytes.length} bytes` } : undefined;
    case "truncate":
      return bytes.length > 1 ? truncate(bytes, choose) : undefined;
    case "flipBit":
      return bytes.length > 0 ? flipBit(bytes, choose) : undefined;
    case "zeroBlock":
      return zeroBlock(bytes, choose);
    case "appendGarbage": {
      const [garbage, description] = oneOf(choose, GARBAGE);
      return { bytes: Buffer.concat([bytes, garbage]), detail: `${description} appended` };
    }
    default:
      return damageJson(bytes, kind, choose);
  }
}

function truncate(bytes: Buffer, choose: Choose): Damaged {
  const lineEnds: number[] = [];
  for (let end = bytes.length - 1; end > 0; end--) if (bytes[end - 1] === NEWLINE) lineEnds.push(end);
  const mode = modeOf(choose, { half: true, afterLine: lineEnds.length > 0, anywhere: bytes.length > 2 });
  let size = bytes.length >> 1;
  if (mode === "afterLine") size = oneOf(choose, lineEnds);
  if (mode === "anywhere") size = partOf(choose, bytes.length);
  return { bytes: bytes.subarray(0, size), detail: `cut from ${bytes.length} to ${size} bytes` };
}

function flipBit(bytes: Buffer, choose: Choose): Damaged {
  const offset = below(choose, bytes.length);
  const bit = below(choose, 8);
  const flipped = Buffer.from(bytes);
  flipped[offset]! ^= 1 << bit;
  return { bytes: flipped, detail: `bit ${bit} of byte ${offset} flipped` };
}

function zeroBlock(bytes: Buffer, choose: Choose): Damaged | undefined {
  if (bytes.every((byte) => byte === 0)) return undefined;
  const blockBytes = bytes.length > SECTOR_BYTES ? oneOf(choose, [SECTOR_BYTES, PAGE_BYTES]) : SECTOR_BYTES;
  const starts: number[] = [];
  for (let start = 0; start < bytes.length; start += blockBytes) {
    if (bytes.subarray(start, start + blockBytes).some((byte) => byte !== 0)) starts.push(start);
  }
  const start = oneOf(choose, starts);
  const end = Math.min(start + blockBytes, bytes.length);
  return { bytes: Buffer.from(bytes).fill(0, start, end), detail: `bytes ${start} to ${end - 1} zeroed` };
}
