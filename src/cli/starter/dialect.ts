/** How a project writes its code. */
import fs from "node:fs";
import path from "node:path";
import { reasonOf } from "../../campaign/files";
import { UsageError } from "../../types/errors";

export interface Dialect {
  typescript: boolean;
  /** `import` and `export`, as against `require` and `module.exports`. */
  moduleSyntax: boolean;
}

interface Manifest {
  type?: unknown;
  dependencies?: { typescript?: unknown };
  devDependencies?: { typescript?: unknown };
}

function readManifest(file: string): Manifest {
  try {
    return Object(JSON.parse(new TextDecoder().decode(fs.readFileSync(file)))) as Manifest;
  } catch (error) {
    throw new UsageError(`it cannot be read (${reasonOf(error)})`, "Mend it: init learns from it what to write.", file);
  }
}

/** Goes by the nearest package.json, as Node does, and by any tsconfig.json on the way there. */
export function dialectOf(folder: string): Dialect {
  let typescript = false;
  for (let here = folder; ; here = path.dirname(here)) {
    typescript ||= fs.existsSync(path.join(here, "tsconfig.json"));
    const file = path.join(here, "package.json");
    if (!fs.existsSync(file) && here !== path.dirname(here)) continue;
    const { type, dependencies, devDependencies } = fs.existsSync(file) ? readManifest(file) : ({} as Manifest);
    typescript ||= (dependencies?.typescript ?? devDependencies?.typescript) !== undefined;
    return { typescript, moduleSyntax: typescript || type === "module" };
  }
}
