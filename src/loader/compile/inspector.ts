/** Whether Node was started with --inspect or a related flag, or a debugger has opened the inspector since. */
export function isDebuggerListening(): boolean {
  if (!process.features.inspector) return false;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- a Node without an inspector throws on this import
  return (require("node:inspector") as typeof import("node:inspector")).url() !== undefined;
}
