import { O_APPEND, O_EXCL, O_TRUNC } from "../../../sim/disk/linux";
import type { Pattern, TrackedFile } from "./pattern";

interface Rewrite {
  handle: object;
  at: string;
  /** `started`: nothing is written yet. `broken`: a fault has left it incomplete. */
  state: "started" | "written" | "broken";
}

/** A file was emptied to be written anew, and was read under that same name while it was incomplete. */
export const writeInPlace: Pattern = (show) => {
  const rewrites = new Map<TrackedFile | undefined, Rewrite>();
  return (event) => {
    if (event.kind === "powerLost") {
      for (const { of, file } of event.losses) {
        const rewrite = rewrites.get(file);
        if (rewrite && of === "data") rewrite.state = "broken";
      }
    }
    if (!("file" in event)) return undefined;
    if (event.kind === "renamed") rewrites.delete(event.file);
    if (event.kind === "opened" && (event.flags & (O_TRUNC | O_EXCL | O_APPEND)) === O_TRUNC)
      rewrites.set(event.file, { handle: event.handle, at: event.at, state: "started" });
    const rewrite = rewrites.get(event.file);
    if (!rewrite || !("handle" in event)) return undefined;
    if (event.handle === rewrite.handle) {
      if (event.kind === "wrote") rewrite.state = event.count === event.data.length ? "written" : "broken";
      if (event.kind === "writeStopped") rewrite.state = "broken";
      if (event.kind === "closed" && rewrite.state === "started") rewrite.state = "written";
    } else if (event.kind === "read" && rewrite.state !== "written") {
      const what = `${show(event.file.path)} is emptied${rewrite.at}, and was read before it was whole again`;
      return `A write in place: ${what}. Write another file, sync it and rename it over this one.`;
    }
    return undefined;
  };
};
