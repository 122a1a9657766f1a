/** How the parts of one process find each other. A part is named by its factory, and built on first use. */
import type { ModuleSystem } from "../loader";
import type { Kernel } from "../sim/kernel";
import type { Lifecycle } from "./process/lifecycle";
import type { Realm } from "./realm";

export type Members = Record<string, unknown>;

/** Builds one part of a process, such as a builtin module or a global. */
export type Factory<T = unknown> = (scope: Scope) => T;

/** The JavaScript side of one simulated process, as its parts see each other. */
export interface Scope {
  readonly kernel: Kernel;
  readonly global: Members;
  readonly modules: ModuleSystem;
  readonly realm: Realm;
  readonly lifecycle: Lifecycle;
  /** Stand-ins for programs that are not Node: a name such as "git", to the absolute path of a script. */
  readonly programs: Readonly<Record<string, string>>;
  /** What `factory` makes for this process. It runs once, on first use. */
  get<T>(factory: Factory<T>): T;
  /** A builtin module by its name without "node:", or undefined if Node has none of that name. */
  builtin(name: string): unknown;
}
