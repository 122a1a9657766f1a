import fs from "node:fs";
import path from "node:path";

/** The cases of a JSON Lines file in fixtures/. */
export function casesOf(file: string): any[] {
  const lines = fs.readFileSync(path.join(__dirname, "../fixtures", file), "utf8").trim();
  return lines.split("\n").map((line) => JSON.parse(line));
}

/** What a vector's `expect` holds: scratch is cut to 64 words, once the rest is seen to be 0. */
export function asExpectation(run: () => { scratch: number[] }) {
  let result;
  try {
    result = run();
  } catch (error: any) {
    return { error: error.code };
  }
  expect(result.scratch.slice(64).join("")).toBe("0".repeat(1536 - 64));
  return { ...result, scratch: result.scratch.slice(0, 64) };
}
