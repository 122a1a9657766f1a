/** `SQLTagStore`: tagged templates, with a cache of the statements that were used last. */
import type { NativeShape } from "../native-class";
import { invalidType } from "./context";
import type { DatabaseState } from "./database-state";
import type { StatementState } from "./statement";

export const DEFAULT_CAPACITY = 1000;

export class TagStoreState {
  /** The oldest first. */
  readonly cache = new Map<string, StatementState>();

  constructor(
    private readonly database: DatabaseState,
    readonly exposedDatabase: object,
    readonly capacity: number,
  ) {}

  bound([strings, ...values]: readonly unknown[]): StatementState {
    void this.database.connection;
    if (!Array.isArray(strings)) throw invalidType("First argument must be an array of strings (template literal).");
    if (strings.some((part) => typeof part !== "string")) throw invalidType("Template literal parts must be strings.");
    const state = this.prepare(strings.map((part, index) => part + (index < values.length ? "?" : "")).join(""));
    const { length } = state.rewind().statement.parameterNames;
    values.slice(0, length).forEach((value, index) => state.bind(index + 1, value));
    return state;
  }

  private prepare(sql: string): StatementState {
    const { cache } = this;
    const known = cache.get(sql);
    cache.delete(sql);
    const state = known && !known.isFinalized ? known : this.database.prepare(sql);
    cache.set(sql, state);
    if (this.capacity >= 0 && cache.size > this.capacity) cache.delete(cache.keys().next().value as string);
    return state;
  }
}

export const TAG_STORE: NativeShape<TagStoreState> = {
  name: "SQLTagStore",
  of: TagStoreState,
  methods: {
    get: (store, args) => store.bound(args).get(),
    all: (store, args) => store.bound(args).all(),
    iterate: (store, args) => store.bound(args).iterate(),
    run: (store, args) => store.bound(args).run(),
    clear: ({ cache }) => cache.clear(),
  },
  getters: {
    capacity: ({ capacity }) => capacity,
    db: ({ exposedDatabase }) => exposedDatabase,
    size: ({ cache }) => cache.size,
  },
};
