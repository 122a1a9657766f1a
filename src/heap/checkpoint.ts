/**
 * A checkpoint of all the state that one process's modules hold, to which they can be put back any number of times.
 *
 * It is taken by walking from the roots and from the variables that closures have captured (recording.ts). An object that
 * the walk for another checkpoint has met belongs to the thread, as Node's own do, and is left alone. If any other has
 * state that cannot be seen (classify.ts), there is no checkpoint.
 *
 * A restore costs little more than the changes did. Variables, the contents of collections and the objects that Node's
 * code can change are compared each time. All others report a change through the write barrier. `isIntact` compares
 * everything, in case a change has got round the barrier.
 */
import { types } from "node:util";
import { isLoadedCode, isNative, isSelfContained, kindOf, reportsWrites } from "./classify";
import { contentsOf, sizeOf } from "./contents";
import type { Contents } from "./contents";
import type { Recording, VariableAccess } from "./recording";
import { SavedObject } from "./saved-object";
import { rearm, unwatch, watch } from "./write-barrier";
import type { Watcher } from "./write-barrier";

const MAX_PROPERTIES = 1_000_000;

export interface Roots {
  /** What the engine's own code changes, with all that it holds. */
  engine: readonly object[];
  /** What it holds but never changes, such as the exports of modules. */
  loaded: readonly unknown[];
  /** What is known to belong to the thread, and would only be costly to walk. */
  isShared(object: object): boolean;
}

interface SavedVariable {
  access: VariableAccess;
  index: number;
  value: unknown;
}

/** For each object, the recording whose walk met it, or null once two have. */
const metBy = new WeakMap<object, object | null>([
  [globalThis, null],
  [process, null],
]);

const isObject = (value: unknown): value is object =>
  (typeof value === "object" && value !== null) || typeof value === "function";

/** Elements are compared as contents. */
const mayChangeUnseen = ({ object, prototype }: SavedObject): boolean =>
  !Array.isArray(object) && !ArrayBuffer.isView(object) && !(prototype && reportsWrites(prototype));

class WatchedObject extends SavedObject implements Watcher {
  changed = false;
  compared = false;
  contents: Contents | undefined;

  constructor(
    object: object,
    private readonly log: { changed: WatchedObject[]; undo: (() => void)[] },
  ) {
    super(object);
  }

  willChange(): void {
    if (!this.changed) this.log.changed.push(this);
    this.changed = true;
  }

  willChangeEntry(key: object): void {
    const { object } = this;
    const isMap = types.isWeakMap(object);
    const { has, delete: remove } = (isMap ? WeakMap : WeakSet).prototype;
    const value: unknown = isMap ? WeakMap.prototype.get.call(object, key) : undefined;
    const add = isMap ? WeakMap.prototype.set : WeakSet.prototype.add;
    const undo = has.call(object, key) ? add : remove;
    this.log.undo.push(() => Reflect.apply(undo, object, [key, value]));
  }
}

export class Checkpoint {
  /** Why it is of no use, if it is not. */
  obstacle: string | undefined;
  private readonly objects = new Map<object, WatchedObject>();
  private readonly compared: WatchedObject[] = [];
  private readonly contents: Contents[] = [];
  private readonly variables: SavedVariable[] = [];
  private readonly log = { changed: [] as WatchedObject[], undo: [] as (() => void)[] };
  private readonly identity = {};

  constructor(recording: Recording, roots: Roots) {
    this.obstacle = recording.obstacle;
    // Reading an import can build its namespace, so all variables are read before any object is saved.
    const values = this.saveVariables(recording);
    this.walk([...values, ...roots.loaded], [...roots.engine, ...recording.engineState], recording, roots);
  }

  /** From now on the write barrier reports to it. */
  arm(): void {
    for (const [object, saved] of this.objects) watch(object, saved);
    rearm();
  }

  disarm(): void {
    for (const object of this.objects.keys()) unwatch(object);
  }

  /** `thorough` is for code whose writes the barrier cannot see. False if some change cannot be undone. */
  restore(thorough: boolean): boolean {
    const { changed, undo } = this.log;
    try {
      for (const { access, index, value } of this.variables)
        if (!Object.is(access(index), value)) access(~index, value);
      for (const step of undo.splice(0).reverse()) step();
      for (const contents of this.contents) contents.restore();
      if (thorough) for (const saved of this.objects.values()) if (!saved.isUnchanged) saved.willChange();
      for (const saved of changed) if (!saved.restore()) return false;
      for (const saved of this.compared)
        if (!saved.hasSameValues && !saved.restoreValues() && !saved.restore()) return false;
      return true;
    } catch {
      return false;
    } finally {
      for (const saved of changed) saved.changed = false;
      changed.length = undo.length = 0;
      rearm();
    }
  }

  /** Whether the properties of every object are as they were. */
  get isIntact(): boolean {
    for (const saved of this.objects.values()) if (!saved.isUnchanged) return false;
    return true;
  }

  private saveVariables({ variables }: Recording): unknown[] {
    const values: unknown[] = [];
    for (const { access, count, mutable } of variables) {
      for (let index = 0; index < count; index++) {
        try {
          const value = access(index);
          values.push(value);
          if (index < mutable) this.variables.push({ access, index, value });
        } catch {
          // Its declaration was never reached, and never will be.
        }
      }
    }
    return values;
  }

  /** What is reached from a foreign object may be changed by foreign code too, up to the next function. */
  private walk(loaded: unknown[], foreign: unknown[], recording: Recording, roots: Roots): void {
    const exported = new Set([...roots.loaded, ...recording.exported]);
    const opened = new Set<object>();
    let properties = 0;
    while ((loaded.length > 0 || foreign.length > 0) && properties <= MAX_PROPERTIES) {
      const heldByForeign = foreign.length > 0;
      const object = heldByForeign ? foreign.pop() : loaded.pop();
      if (!isObject(object) || !this.claim(object, roots)) continue;
      const hidden = recording.contents.get(object);
      if (types.isProxy(object)) {
        if (!hidden) this.obstacle ??= "a proxy";
        continue;
      }
      const known = this.objects.get(object);
      const exposed = heldByForeign && typeof object !== "function" && !exported.has(object);
      if (known && (!exposed || opened.has(object))) continue;
      if (!known && (properties += sizeOf(object)) > MAX_PROPERTIES) break;
      const saved = known ?? this.save(object);
      const isForeign = this.inspect(saved, hidden !== undefined) || exposed;
      properties += saved.keys.length;
      if (isForeign) opened.add(object);
      if (isForeign && mayChangeUnseen(saved)) this.compare(saved);
      if (isSelfContained(saved.prototype)) continue;
      const next = isForeign ? foreign : loaded;
      loaded.push(saved.prototype);
      for (const { value, get, set } of saved.descriptors) next.push(value ?? get, set);
      // A frozen array has no contents to restore, but what it holds may.
      for (const value of saved.contents?.values ?? (saved.isLongList ? (object as unknown[]) : [])) next.push(value);
      // A bound function holds its target first.
      const isBoundForeign = typeof object === "function" && hidden !== undefined && !isLoadedCode(hidden[0]);
      for (const value of hidden ?? []) (isBoundForeign ? foreign : loaded).push(value);
    }
    if (properties > MAX_PROPERTIES) this.obstacle ??= `more than ${MAX_PROPERTIES} properties`;
  }

  private claim(object: object, roots: Roots): boolean {
    const owner = metBy.get(object);
    if (owner === this.identity) return true;
    const isOwn = owner === undefined && !roots.isShared(object);
    if (owner !== null) metBy.set(object, isOwn ? this.identity : null);
    return isOwn;
  }

  private save(object: object): WatchedObject {
    const saved = new WatchedObject(object, this.log);
    this.objects.set(object, saved);
    saved.contents = typeof object === "function" ? undefined : contentsOf(object);
    if (saved.contents) this.contents.push(saved.contents);
    return saved;
  }

  /** Notes an object that cannot be restored. True for one that foreign code can change. */
  private inspect({ object, prototype }: SavedObject, recorded: boolean): boolean {
    if (typeof object === "function") {
      if (!recorded && isNative(object)) this.obstacle ??= `the native function "${object.name}"`;
      return false;
    }
    const kind = kindOf(object, prototype);
    if (kind === "opaque") this.obstacle ??= `an instance of ${prototype?.constructor?.name}`;
    return kind === "foreign";
  }

  private compare(saved: WatchedObject): void {
    if (!saved.compared) this.compared.push(saved);
    saved.compared = true;
  }
}
