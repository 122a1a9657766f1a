// Strips types for Jest, much faster than TypeScript does. It leaves `jest.mock` where it stands, so a test loads what
// depends on a mock after that call, with `jest.requireActual`.
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const { transformSync, version } = require("esbuild");

const OWN_SOURCE = fs.readFileSync(__filename, "utf8");
const OPTIONS = {
  loader: "ts",
  format: "cjs",
  target: "node20",
  sourcemap: true,
  // Jest gives a file no import(), so it becomes require.
  supported: { "dynamic-import": false },
  tsconfigRaw: { compilerOptions: { alwaysStrict: true } },
};

module.exports = {
  getCacheKey: (source, file, { instrument }) =>
    createHash("sha1").update([OWN_SOURCE, version, instrument, file, source].join("\0")).digest("hex"),
  process: (source, file) => transformSync(source, { ...OPTIONS, sourcefile: file }),
};
