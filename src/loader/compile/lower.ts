/** Strips TypeScript and JSX, and rewrites syntax that is too new, with esbuild. */
import type { Loader, TransformFailure, TransformOptions } from "esbuild";
import { syntaxFailure } from "../problems";

export interface Lowered {
  code: string;
  map: string;
}

/** One target on every version of Node, so that the fuel that code uses does not depend on it. */
const TARGET = "node20.19";

const EMIT_OPTIONS = [
  "alwaysStrict",
  "strict",
  "experimentalDecorators",
  "useDefineForClassFields",
  "target",
  "verbatimModuleSyntax",
  "preserveValueImports",
  "importsNotUsedAsValues",
  "jsx",
  "jsxFactory",
  "jsxFragmentFactory",
  "jsxImportSource",
];

function esbuild(): typeof import("esbuild") {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- it starts a process, which plain JavaScript never needs
  return require("esbuild") as typeof import("esbuild");
}

export function lower(path: string, source: string, loader: Loader, settings: Record<string, unknown>): Lowered {
  const options: TransformOptions = {
    loader,
    target: TARGET,
    supported: { "import-assertions": false },
    sourcemap: "external",
    sourcesContent: false,
    charset: "utf8",
    logLevel: "silent",
    tsconfigRaw: { compilerOptions: Object.fromEntries(EMIT_OPTIONS.map((name) => [name, settings[name]])) },
  };
  try {
    const result = esbuild().transformSync(source, options);
    // `keepNames` slows each start and spoils `fn.toString()`, so it is used only where esbuild renamed something.
    return renames(source, result.code) ? esbuild().transformSync(source, { ...options, keepNames: true }) : result;
  } catch (error) {
    const first = (error as Partial<TransformFailure>).errors?.[0];
    throw first === undefined ? error : syntaxFailure(path, first.location?.line, first.text);
  }
}

function renames(source: string, code: string): boolean {
  const names = code.matchAll(/\b(?:class|function\*?) (_[\w$]+|[\w$]+\d)\b|\b([\w$]+\d) = (?:async )?\(.*\) =>/g);
  return [...names].some(([, declared, assigned]) => !source.includes((declared ?? assigned)!));
}

export function checkTsconfigSyntax(text: string): void {
  if (text.trim() === "") return;
  try {
    esbuild().transformSync("", { tsconfigRaw: text, logLevel: "silent" });
  } catch (error) {
    const first = (error as Partial<TransformFailure>).errors?.[0];
    throw first === undefined ? error : new Error(`${first.text} (line ${first.location?.line ?? 1})`);
  }
}

/** Whether `lowered` lacks the metadata that tsc would give its decorators. */
export function needsMetadata({ code }: Lowered, settings: Record<string, unknown>): boolean {
  return settings.emitDecoratorMetadata === true && code.includes("__decorateClass(");
}
