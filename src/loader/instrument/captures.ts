/**
 * Lets a checkpoint (src/heap) reach the variables that closures keep alive. Each scope that has such variables begins
 * with a call that hands over a function to read and assign them. It is made only while a checkpoint is being recorded.
 */
import { RECORDING } from "./names";
import type { Scope } from "./scope";

interface Use {
  scope: Scope;
  name: string;
  assigns: boolean;
  offset: number;
}

/** `variables` maps the expression that reads each to whether it may be assigned later. */
function captureCall(variables: ReadonlyMap<string, boolean>): string {
  const mutable = [...variables.keys()].filter((name) => variables.get(name));
  const all = [...mutable, ...[...variables.keys()].filter((name) => !variables.get(name))];
  const reads = all.map((name, index) => `case ${index}:return ${name};`).join("");
  const writes = mutable.map((name, index) => `case ${~index}:return ${name}=__pcValue;`).join("");
  return `${RECORDING}?.capture(${all.length},${mutable.length},(__pcIndex,__pcValue)=>{switch(__pcIndex){${reads}${writes}}})`;
}

export class Captures {
  private readonly uses: Use[] = [];
  private readonly variables = new Map<Scope, Map<string, boolean>>();

  /** Notes a use of a name, or of `this`. Whose it is can be told only once the whole text has been walked. */
  use(scope: Scope, name: string, assigns: boolean, offset: number): void {
    if (scope.closure.parent) this.uses.push({ scope, name, assigns, offset });
  }

  /** `read` is the expression for the value, at the owner's sites. */
  add(owner: Scope, read: string, mutable: boolean): void {
    let variables = this.variables.get(owner);
    if (variables === undefined) this.variables.set(owner, (variables = new Map<string, boolean>()));
    variables.set(read, mutable || variables.get(read) === true);
  }

  /** False if some closure holds a variable that no site can reach. */
  fillSites(top: Scope, imports: Scope): boolean {
    let complete = true;
    for (const { scope, name, assigns, offset } of this.uses) {
      const owner = scope.find(name) ?? (name === "this" || name === "arguments" ? top : undefined);
      if (owner === undefined || owner.closure === scope.closure) continue;
      const [site] = owner.sites;
      // A closure in a loop's head has a copy of its own, and one among the parameters may see a name that the body hides.
      if (site === undefined || (offset < site.offset && site.scope?.find(name) !== owner)) complete = false;
      else this.add(owner, owner === imports ? `${name}()` : name, assigns && owner !== imports);
    }
    for (const [scope, variables] of this.variables) for (const { fill } of scope.sites) fill(captureCall(variables));
    return complete;
  }
}
