/**
 * Loads the first modules that an entry file would load, in the same order, without running the entry itself. A later
 * `load` of the entry finds them loaded, and so goes on as if it had loaded them.
 *
 * A prefix says how far. Its first number is 1 for the whole entry, or else 0. Each further one goes a level down, into the
 * first module that the level before leaves out, and is how many of that one's leading imports are loaded.
 */
import { active } from "../../heap/recording";
import type { Unit } from "../compile/unit";
import type { ModuleSystem, Prefix } from "../contract";
import type { Verb } from "../resolve/resolver";
import type { Module } from "./commonjs";
import type { GraphOwner } from "./source-record";
import { ENTRY } from "./sources";
import type { ImportSite } from "./sources";

type Loading = GraphOwner & Pick<ModuleSystem, "load">;

interface Import extends ImportSite {
  verb: Verb;
  /** The properties that are read from the result at once. */
  reads: readonly string[];
  parent?: Module | undefined;
}

const importsOf = (importer: Unit, parent: Module | undefined): Import[] =>
  importer.shape?.requests.map((request) => ({ ...request, importer, verb: "import", reads: [] })) ??
  importer.leadingRequires.map((request) => ({ ...request, importer, verb: "require", parent }));

const refuse = (obstacle: string): void => active.recording?.refuse(obstacle);

/** Gives what the importer sees of it. */
function perform(modules: Loading, site: Import): unknown[] {
  if (site.verb === "require") {
    const exports = modules.commonJs.require(site.specifier, site.parent, site.importer) as Record<string, unknown>;
    return [exports, ...site.reads.map((name) => exports[name])];
  }
  const loaded = site.importer === ENTRY ? modules.load(site.specifier) : modules.graph.link(site).start();
  if (loaded instanceof Promise) refuse("top-level await");
  return [];
}

/** The module that is to be run later is there already, as the parent of its imports. Nothing may look into it. */
function announce({ commonJs }: Loading, unit: Unit, parent: Module | undefined): Module {
  const module = (commonJs.cache[commonJs.paths.outward(unit.path)] = commonJs.create(unit, parent));
  const inCycle = (): void => refuse("a cycle of imports");
  return Object.defineProperty(module, "exports", { get: inCycle, set: inCycle });
}

/** Gives the number of imports at the last level. */
export function preload(modules: Loading, entry: string, prefix: Prefix): number {
  const { sources, commonJs, graph } = modules;
  const waiting: { unit: Unit; module: Module | undefined }[] = [];
  const done = new Map<Import, unknown[]>();
  let imports: Import[] = [{ importer: ENTRY, specifier: entry, verb: "import", reads: [] }];
  for (const [level, count] of prefix.entries()) {
    for (const site of imports.slice(0, count)) done.set(site, perform(modules, site));
    const site = imports[count];
    if (level === prefix.length - 1 || site === undefined) break;
    const { path, key, builtin } = sources.resolve(site, level === 0 ? "require" : site.verb);
    imports = [];
    if (builtin || key !== path || path in commonJs.cache || graph.has(key)) break;
    const unit = sources.unit(path, site);
    if (waiting.some((other) => other.unit === unit)) break;
    const hasModule = site.verb === "require" || !unit.shape || (level === 0 && unit.usesCommonJsVariables);
    const module = hasModule ? announce(modules, unit, site.parent) : undefined;
    waiting.push({ unit, module });
    imports = importsOf(unit, module);
  }
  // The importers read their imports only now, so later ones must have left the earlier ones as they were.
  for (const [site, seen] of done) {
    if (perform(modules, site).some((value, at) => !Object.is(value, seen[at]))) refuse("an import that changes");
  }
  for (const { unit, module } of waiting) {
    if (graph.has(unit.path)) refuse("a cycle of imports");
    if (!module) continue;
    delete commonJs.cache[commonJs.paths.outward(unit.path)];
    commonJs.announced.set(unit.path, Object.defineProperty(module, "exports", { value: {}, writable: true }));
  }
  return imports.length;
}
