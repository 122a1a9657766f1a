/** A place in the text where a scope can hand over its variables. See `captures.ts`. */
export interface CaptureSite {
  offset: number;
  /** The scope that it is in, if closures before it share their variables with those after it. */
  scope?: Scope | undefined;
  /** Puts the call there. */
  fill(call: string): void;
}

/** The names that one block or function declares. */
export class Scope {
  private names: Set<string> | undefined;
  /** Where `var` declarations go. */
  readonly variables: Scope;
  /** The outermost scope of the function that it is in. */
  readonly closure: Scope;
  readonly sites: CaptureSite[] = [];
  /** Whether `with` or a sloppy direct eval can add names to it at run time. */
  dynamic = false;
  /** It is the constructor of a base class, so its `this` is a new object. */
  constructs = false;

  /** A "closure" is a function's parameters, or a member of a class. A "function" is the body inside it. */
  constructor(
    readonly parent: Scope | undefined,
    kind: "closure" | "function" | "block",
    readonly strict: boolean = parent?.strict ?? false,
  ) {
    this.variables = kind !== "block" || parent === undefined ? this : parent.variables;
    this.closure = kind === "closure" || parent === undefined ? this : parent.closure;
  }

  declare(name: string): void {
    (this.names ??= new Set()).add(name);
  }

  get declared(): string[] {
    return [...(this.names ?? [])];
  }

  /** The scope that declares `name`. Ask only once the whole text has been walked, because declarations hoist. */
  find(name: string): Scope | undefined {
    return this.names?.has(name) ? this : this.parent?.find(name);
  }

  get insideDynamic(): boolean {
    return this.dynamic || (this.parent?.insideDynamic ?? false);
  }
}
