import { DAMAGE_KINDS, type DamageKind, DATA_DIR } from "../../types/machine";
import { everyOutcome, keepAll, loseAll, Rig } from "./testing/rig";

function variants(text: string, kind: DamageKind) {
  return everyOutcome((choose) => {
    const rig = new Rig();
    rig.given({ f: text });
    const report = rig.disk.damage(0, kind, choose)!;
    return { ...report, text: rig.powerLoss(loseAll) === "" ? undefined : rig.read("f") };
  });
}

const texts = (text: string, kind: DamageKind) => variants(text, kind).map((variant) => variant.text);

it("finds nothing to damage where no file is stored", () => {
  const rig = new Rig();
  rig.mkdir("d");
  expect(rig.disk.damage(3, "empty", keepAll)).toBeUndefined();
});

it("counts round the regular files in the order of their paths, and spares clones", () => {
  const rig = new Rig();
  rig.given({ c: "3", "b/": "", "b/x": "2", a: "1" });
  const clone = new Rig(rig.disk);
  expect(rig.disk.damage(4, "flipBit", keepAll)).toEqual({
    path: `${DATA_DIR}/b/x`,
    kind: "flipBit",
    detail: "bit 0 of byte 0 flipped",
  });
  expect([rig.picture(), clone.picture()]).toEqual(["a=1 b/ b/x=3 c=3", "a=1 b/ b/x=2 c=3"]);
});

it.each(DAMAGE_KINDS)("%s changes any file, durably", (kind) => {
  for (const text of ["", "x", "\0\0", "plain\ntext\n", "null", "[]", "{}", '{"a":[1,{"b":"c"}]}', '{"a":1}\n{"b']) {
    expect(texts(text, kind)).not.toContain(text);
  }
});

it("outlasts the file's unsynced writes", () => {
  const rig = new Rig();
  rig.given({ f: "a" });
  rig.append("f", "b");
  rig.disk.damage(0, "appendGarbage", keepAll);
  expect(rig.powerLoss(loseAll)).toBe("f=abgarbage");
});

it("reports the kind that it fell back to", () => {
  expect(variants("plain", "missingField")[0]).toMatchObject({ kind: "truncate", text: "pl" });
  expect(variants("", "flipBit")[0]).toMatchObject({ kind: "appendGarbage", text: "garbage" });
  expect(variants("[1]", "missingField")[0]).toMatchObject({ kind: "wrongType", text: '["text"]' });
});

it("deletes, empties, cuts, flips and zeroes", () => {
  expect(texts("abc", "delete")).toEqual([undefined]);
  expect(texts("abc", "empty")).toEqual([""]);
  expect(new Set(texts("a\nbc", "truncate"))).toEqual(new Set(["a", "a\n", "a\nb"]));
  expect(new Set(texts("ab", "flipBit")).size).toBe(16);
  const [x, zero] = ["x".repeat(512), "\0".repeat(512)];
  expect(texts(`${x}y`, "zeroBlock")).toEqual([`${zero}y`, `${x}\0`, `${zero}\0`]);
});

it.each<[DamageKind, string[]]>([
  ["trailingComma", ['{"a":1,"b":{"c":"},"},}', '{"a":1,"b":{"c":"},",}}']],
  ["missingField", ['{"b":{"c":"},"}}', '{"a":1}', '{"a":1,"b":{}}']],
  ["wrongType", ['{"a":"text","b":{"c":"},"}}', '{"a":1,"b":"text"}', '{"a":1,"b":{"c":42}}']],
  ["null", ["null", '{"a":null,"b":{"c":"},"}}', '{"a":1,"b":null}', '{"a":1,"b":{"c":null}}']],
  ["array", ["[]", '{"a":[],"b":{"c":"},"}}', '{"a":1,"b":[]}', '{"a":1,"b":{"c":[]}}']],
])("%s reaches every depth of a JSON file, outermost first", (kind, expected) => {
  expect(texts('{"a":1,"b":{"c":"},"}}', kind)).toEqual(expected);
});

it("spoils one line of a JSON-lines file, and keeps a BOM, CRLFs and every other byte", () => {
  const head = '\xef\xbb\xbf{ "n": 1.0, "s": "\xc3\xa0\\"" }\r\n\r\n';
  expect(
    variants(`${head}{"list": [{"id": 2}]}\r\n`, "missingField").map(({ detail, text }) => [detail, text]),
  ).toEqual([
    ["$.n on line 1 removed", '\xef\xbb\xbf{  "s": "\xc3\xa0\\"" }\r\n\r\n{"list": [{"id": 2}]}\r\n'],
    ["$.s on line 1 removed", '\xef\xbb\xbf{ "n": 1.0 }\r\n\r\n{"list": [{"id": 2}]}\r\n'],
    ["$.list on line 3 removed", `${head}{}\r\n`],
    ["$.list[0].id on line 3 removed", `${head}{"list": [{}]}\r\n`],
  ]);
});
