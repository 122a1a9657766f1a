import { active } from "./recording";

/**
 * A map of the engine's, to which each process on a reused runtime adds. Its additions go into a map of their own, which a
 * restore drops. In one map they would outlive the process: V8 links each table that a map outgrows to the next, so only a
 * full collection frees them, and with them every run that they point to.
 */
export class LayeredMap<Key, Value> {
  private preloaded: Map<Key, Value> | undefined;
  private added: Map<Key, Value> | undefined;

  get(key: Key): Value | undefined {
    return this.added?.get(key) ?? this.preloaded?.get(key);
  }

  set(key: Key, value: Value): void {
    (active.recording ? (this.preloaded ??= new Map()) : (this.added ??= new Map())).set(key, value);
  }

  delete(key: Key): void {
    this.added?.delete(key);
    this.preloaded?.delete(key);
  }
}
