export function sourceMaps(): typeof import("@jridgewell/trace-mapping") {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- only a debugger and the story of a failure need it
  return require("@jridgewell/trace-mapping") as typeof import("@jridgewell/trace-mapping");
}
