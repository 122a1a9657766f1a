import fs from "node:fs";

/** The descriptors that are opened from now on and not yet closed. `jest.restoreAllMocks` ends the watch. */
export function watchDescriptors() {
  const { openSync, closeSync } = fs;
  const open = new Set<number>();
  jest.spyOn(fs, "openSync").mockImplementation((...args) => {
    const descriptor = openSync(...args);
    open.add(descriptor);
    return descriptor;
  });
  jest.spyOn(fs, "closeSync").mockImplementation((descriptor) => {
    open.delete(descriptor);
    closeSync(descriptor);
  });
  return open;
}
