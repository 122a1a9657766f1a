// Jest's transformer for TypeScript. On a cold cache esbuild is many times as fast as tsc, and types are checked apart.
// It does not hoist jest.mock above imports: a test that mocks a module loads what uses it with jest.requireActual.
const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { transformSync } = require("esbuild");

const tsconfigRaw = readFileSync(join(__dirname, "../../tsconfig.json"), "utf8");

exports.process = (source, sourcefile) =>
  transformSync(source, {
    sourcefile,
    loader: "ts",
    format: "cjs",
    target: "node20",
    sourcemap: "external",
    tsconfigRaw,
  });
