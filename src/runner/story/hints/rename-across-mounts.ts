import type { Pattern } from "./pattern";

/** A rename failed because of a mount. Code that goes on to copy the file has given up what made the rename atomic. */
export const renameAcrossMounts: Pattern = (show) => (event) => {
  if (event.kind !== "renameRefused") return undefined;
  const what = `the rename of ${show(event.from)} to ${show(event.to)}${event.at}`;
  return event.code === "EXDEV"
    ? `Rename across mounts: ${what} leads to another file system, and a copy is not atomic. Make the temporary file beside its target.`
    : `Rename of a mount point: ${what} is refused, since a mounted file cannot be replaced. Mount its folder instead.`;
};
