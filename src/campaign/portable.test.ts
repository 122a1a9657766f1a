import { pack, unpack } from "./portable";

const below = (root: string) => ({
  place: { file: `${root}/src/a.ts` },
  sites: new Map([[`${root}/src/a.ts 3 kill`, 1]]),
  byFile: { [`${root}/b.ts`]: `at f (${root}/b.ts:1)` },
});

test("paths follow the checkout, in values and in keys", () => {
  expect(unpack(pack(below("/ci/a (1)+é"), "/ci/a (1)+é"), "/home/$&")).toEqual(below("/home/$&"));
});

test("all else arrives as it was", () => {
  const value = [
    new Uint8Array(Buffer.from("/ci/AAAA", "base64")),
    "/cider/a",
    "/srv/ci/a",
    Infinity,
    undefined,
    new Date(5),
  ];
  expect(unpack(pack(value, "/ci"), "/home")).toEqual(value);
});
