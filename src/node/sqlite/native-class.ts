/**
 * Classes that look as those of C++ code do: methods that can be listed, getters on each instance, and state that only
 * they can reach. Each process gets classes of its own, so that patches to them die with it.
 */

export type Method<State> = (state: State, args: unknown[], self: object) => unknown;

export interface NativeShape<State> {
  name: string;
  /** The class of the state. */
  of: abstract new (...args: never[]) => State;
  methods: Record<string | symbol, Method<State>>;
  getters?: Record<string, (state: State) => unknown>;
}

export interface NativeClass<State> {
  /** What the program sees. */
  readonly exposed: { prototype: object };
  /** Makes an instance without its constructor, with `constants` before its getters. */
  wrap(state: State, constants?: object): object;
}

/** Lets a subclass put its private fields on any object. */
const Given = function (object: object): object {
  return object;
} as unknown as new (object: object) => object;

class Holder extends Given {
  readonly #state: unknown;

  constructor(object: object, state: unknown) {
    super(object);
    this.#state = state;
  }

  static stateOf(object: unknown): unknown {
    return typeof object === "object" && object !== null && #state in object ? object.#state : undefined;
  }
}

export function unwrap<State>(object: unknown, of: NativeShape<State>["of"]): State {
  const state = Holder.stateOf(object);
  if (state instanceof of) return state;
  throw new TypeError("Illegal invocation");
}

export function defineConstants(object: object, constants: object): object {
  for (const [key, value] of Object.entries(constants)) Object.defineProperty(object, key, { value, enumerable: true });
  return object;
}

/** `construct` is given no object if `new` was left out. */
export function defineNativeClass<State>(
  { name, of, methods, getters = {} }: NativeShape<State>,
  construct: (args: unknown[], self: object | undefined) => State,
): NativeClass<State> {
  const accessors: PropertyDescriptorMap = {};
  for (const [key, read] of Object.entries(getters)) {
    accessors[key] = {
      enumerable: true,
      get(this: unknown): unknown {
        return read(unwrap(this, of));
      },
    };
  }
  const adopt = (object: object, state: State): object => Object.defineProperties(new Holder(object, state), accessors);
  const exposed = {
    [name]: function (this: object, ...args: unknown[]): void {
      adopt(this, construct(args, new.target ? this : undefined));
    },
  }[name] as unknown as { prototype: Record<PropertyKey, unknown> };
  for (const key of Reflect.ownKeys(methods)) {
    const method = methods[key] as Method<State>;
    const named = {
      [key](this: object, ...args: unknown[]): unknown {
        return method(unwrap(this, of), args, this);
      },
    };
    exposed.prototype[key] = named[key as string];
  }
  const wrap = (state: State, constants = {}): object =>
    adopt(defineConstants(Object.create(exposed.prototype) as object, constants), state);
  return { exposed, wrap };
}
