/** The names that one block or function declares. */
export class Scope {
  private names: Set<string> | undefined;
  /** Where `var` declarations go. */
  readonly variables: Scope;
  /** Whether `with` or a sloppy direct eval can add names to it at run time. */
  dynamic = false;

  constructor(
    readonly parent: Scope | undefined,
    kind: "function" | "block",
    readonly strict: boolean = parent?.strict ?? false,
  ) {
    this.variables = kind === "function" || parent === undefined ? this : parent.variables;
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
