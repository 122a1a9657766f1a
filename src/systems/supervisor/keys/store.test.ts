import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { Readable } from "node:stream";
import { inspect } from "node:util";
import { parse } from "dotenv";
import fc from "fast-check";
import { Refusal } from "../errors";
import { makeRoot } from "../testing/root";
import { withKey, withoutKey } from "./env-text";
import { redact } from "./redact";
import { relayRedacted } from "./relay";
import { deleteKey, environmentWith, listKeys, putKey, usableKeys } from "./store";

const awkward = fc.string({ unit: fc.constantFrom(..."ab n#='\"`\\\n\r\t$é\u2028\uFEFF"), maxLength: 8 });

test("any value comes back exactly, between other keys, or is refused", () => {
  const kept = { stored: 0, refused: 0 };
  const property = fc.property(awkward, awkward, (first, second) => {
    let text = "# note\nBEFORE='x'\nA=old # why\nAFTER=\"y\"\n";
    const expected: Record<string, string> = { BEFORE: "x", A: "old", AFTER: "y" };
    for (const [name, value] of Object.entries({ A: first, B: second })) {
      try {
        text = withKey(text, name, value);
        expected[name] = value;
        kept.stored += 1;
      } catch (error) {
        expect(error).toMatchObject({ name: "Refusal", status: 400, message: expect.stringContaining("Base64") });
        kept.refused += 1;
      }
    }
    expect(parse(text)).toEqual(expected);
    expect(withoutKey(withoutKey(text, "A"), "B")).toBe("# note\nBEFORE='x'\n# why\nAFTER=\"y\"\n");
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  expect(kept.refused).toBeGreaterThan(0);
  expect(kept.stored).toBeGreaterThan(10 * kept.refused);
});

test.each([
  ["a BOM", "\uFEFFA=1\nB=2\n", "\uFEFFA=new\nB=2\nC=3\n", "\uFEFFB=2\nC=3\n"],
  ["CRLF", "A=1\r\n\r\nB=2", "A=new\r\n\r\nB=2\r\nC=3\r\n", "\r\nB=2\r\nC=3\r\n"],
  ["export", "export A = 1\nB=2\n", "export A = new\nB=2\nC=3\n", "B=2\nC=3\n"],
  ["quotes", "A=\"1 # 2\" # why\nB='2'\n", "A=new # why\nB='2'\nC=3\n", "# why\nB='2'\nC=3\n"],
  ["a key twice", "A=1\nB=2\nA=9\n", "B=2\nA=new\nC=3\n", "B=2\nC=3\n"],
  ["a key inside a value", 'B="x\nA=0\n"\nA=`1\n2`\n', 'B="x\nA=0\n"\nA=new\nC=3\n', 'B="x\nA=0\n"\nC=3\n'],
  ["other lines", "#A=0\nwords\nB=2\nA=\n", "#A=0\nwords\nB=2\nA=new\nC=3\n", "#A=0\nwords\nB=2\nC=3\n"],
])("a file with %s changes in that key alone", (_, before, changed, removed) => {
  const { layout, read } = makeRoot({ ".env": before });
  expect(listKeys(layout)).toEqual(["A", "B"]);
  putKey(layout, "A", "new");
  putKey(layout, "C", "3");
  expect(read(".env")).toBe(changed);
  expect([deleteKey(layout, "A"), deleteKey(layout, "A")]).toEqual([true, false]);
  expect(read(".env")).toBe(removed);
});

test.each([
  ["A\nB", "s3cret", "the name of a key"],
  ["s3cret=", "1", "the name of a key"],
  ["", "s3cret", "the name of a key"],
  ["__proto__", "s3cret", "drops a key"],
  ["A", 7, "must be a string"],
  ["A", "s3cret\0", "NUL"],
  ["A", "s3cret\uD800", "surrogate"],
  ["A", "s3cret".repeat(30_000), "larger than"],
])("the key %j is refused, with no word of the secret (%#)", (name, value, reason) => {
  const { layout, read } = makeRoot({ ".env": "A=1\n" });
  expect(() => putKey(layout, name, value)).toThrow(reason);
  expect(() => putKey(layout, name, value)).not.toThrow("s3cret");
  expect(read(".env")).toBe("A=1\n");
});

test("a change that an unclosed quote would swallow is made another way", () => {
  const { layout } = makeRoot({ ".env": "A='open\n" });
  putKey(layout, "B", "two words");
  expect(usableKeys(layout)).toEqual({ A: "'open", B: "two words" });
});

test("a file in UTF-16 is refused and kept, and services start without it", () => {
  const { layout } = makeRoot();
  const bytes = Buffer.from("\uFEFFA=1\r\n", "utf16le");
  fs.writeFileSync(layout.keys, bytes);
  expect(() => putKey(layout, "B", "2")).toThrow(Refusal);
  expect(() => listKeys(layout)).toThrow("not UTF-8");
  expect([usableKeys(layout), fs.readFileSync(layout.keys)]).toEqual([{}, bytes]);
});

test("a link stays a link, its file becomes private, and what a killed writer left is removed", () => {
  const { layout, at, read, list } = makeRoot({ "vault/keys": "A=1\n", "vault/keys.7-0123456789ab.tmp": "A=old" });
  fs.symlinkSync("vault/keys", layout.keys);
  putKey(layout, "B", "2");
  expect([fs.readlinkSync(layout.keys), read(".env"), list("vault")]).toEqual(["vault/keys", "A=1\nB=2\n", ["keys"]]);
  expect(fs.statSync(at("vault/keys")).mode & 0o777).toBe(0o600);
});

test("a value is redacted in a form, and as console.log quotes it", () => {
  const KEY = 'pass "word\\(1)';
  expect(redact(`${new URLSearchParams({ KEY })} ${inspect({ KEY })}`, { KEY })).toBe("KEY=$KEY { KEY: '$KEY' }");
});

test("an AGENT_API_KEY of the supervisor's own environment is a key, and is not handed on", () => {
  jest.replaceProperty(process, "env", { PATH: "/bin", AGENT_API_KEY: "inherited" });
  const keys = usableKeys(makeRoot({ ".env": "A=1" }).layout);
  expect(keys).toEqual({ A: "1", AGENT_API_KEY: "inherited" });
  expect([environmentWith(keys), environmentWith()]).toEqual([{ PATH: "/bin", A: "1" }, { PATH: "/bin" }]);
  expect(usableKeys(makeRoot({ ".env": "AGENT_API_KEY=stored" }).layout)).toEqual({ AGENT_API_KEY: "stored" });
});

test("what a child prints is relayed by whole lines, but for one that is too long", async () => {
  const printed = jest.spyOn(console, "log").mockImplementation(() => undefined);
  const stdout = Readable.from(["a s3c", "ret\n\n", ...Array(20).fill("x".repeat(65_536)), "\nlast"]);
  relayRedacted({ stdout } as ChildProcess, () => ({ KEY: "s3cret" }));
  await once(stdout, "close");
  expect(printed.mock.calls.flat()).toEqual(["a $KEY", "", "last"]);
  expect(console.error).toHaveBeenCalledWith(expect.stringContaining("is left out"));
});

test("a value is redacted as it is, in JSON and in a URL", () => {
  const KEY = 'a "b"\nc/$&';
  const message = `${KEY} ${JSON.stringify(KEY)} ?key=${encodeURIComponent(KEY)} true`;
  expect(redact(message, { KEY, DEBUG: "true" })).toBe('$KEY "$KEY" ?key=$KEY true');
});
