/** Matches a shell's pattern against files, one part of the path at a time. */
import type picomatch from "picomatch";

const AS_SH_DOES = {
  nobrace: true,
  noextglob: true,
  noglobstar: true,
  nonegate: true,
  posix: true,
  literalBrackets: false,
};

function matcherOf(part: string): (name: string) => boolean {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- few lines have a pattern
  const compile = require("picomatch") as typeof picomatch;
  return compile(part.replace(/[()|]/g, "\\$&"), AS_SH_DOES);
}

export function matchFiles(pattern: string, list: (folder: string) => string[] | undefined): string[] {
  const parts = pattern.split("/");
  let paths = [""];
  for (const [at, part] of parts.entries()) {
    const isLast = at === parts.length - 1;
    const matches = /[*?[]/.test(part) ? matcherOf(part) : undefined;
    paths = paths.flatMap((folder) => {
      if (!matches && !isLast) return `${folder}${part}/`;
      const names = list(folder || ".");
      const found =
        names && /^\.{0,2}$/.test(part) ? [part] : names?.filter((name) => matches?.(name) ?? name === part);
      return (found ?? []).map((name) => `${folder}${name}${isLast ? "" : "/"}`);
    });
  }
  return paths;
}
