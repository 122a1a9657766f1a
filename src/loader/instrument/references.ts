/** Decides what each identifier becomes, once every declaration is known. */
import type { Edit } from "./edits";
import { ALWAYS_DEFINED, GLOBAL, RUNTIME, UNTOUCHED } from "./names";
import type { Scope } from "./scope";

export type Use = "read" | "assign" | "update" | "typeof" | "delete" | "eval";

export interface Reference {
  name: string;
  use: Use;
  scope: Scope;
  edit: Edit;
  /** As in `{ name }`. */
  shorthand: boolean;
  /** Insertions around the `typeof` expression, the argument of `eval`, or an anonymous function that is assigned. */
  around?: [Edit, Edit];
}

export interface Surroundings {
  /** Declares the CommonJS variables. */
  wrapper: Scope;
  /** Declares the imports. Each holds a function that reads the exporter's binding. */
  imports: Scope;
}

/** What the text of a direct eval must know of its call: the imports that it can see. */
export type EvalSite = readonly string[];

export interface Findings {
  usedImports: Set<string>;
  usedWrapperVariables: Set<string>;
  /** Whether some names are left to be found at run time, through `Runtime.scope`. */
  dynamic: boolean;
}

export function rewriteReferences(references: readonly Reference[], { wrapper, imports }: Surroundings): Findings {
  const findings: Findings = { usedImports: new Set(), usedWrapperVariables: new Set(), dynamic: false };
  for (const reference of references) {
    const { name, use, scope } = reference;
    const owner = scope.find(name);
    let text: string | undefined;
    if (owner === imports) {
      findings.usedImports.add(name);
      text = use === "assign" || use === "update" ? `${RUNTIME}.constant().${name}` : `(${name}())`;
    } else if (owner === wrapper) {
      findings.usedWrapperVariables.add(name);
    } else if (owner !== undefined || UNTOUCHED.has(name)) {
      continue;
    } else if (use === "eval") {
      findings.dynamic = true;
      for (const variable of wrapper.declared) findings.usedWrapperVariables.add(variable);
      const site: EvalSite = imports.declared.filter((imported) => scope.find(imported) === imports);
      surround(reference, `${RUNTIME}.evalText((`, `),${JSON.stringify(site)})`);
    } else if (scope.insideDynamic) {
      findings.dynamic = true;
      if (use === "typeof") surround(reference, `${RUNTIME}.quietly(()=>`, ")");
      if (name === "eval" && use === "read") text = `${GLOBAL}.eval`;
    } else {
      text = globalAccess(reference);
      // A function assigned to a property would get no name.
      if (use === "assign" || use === "update") surround(reference, `{["${name}"]:`, `}["${name}"]`);
    }
    if (text !== undefined) reference.edit.text = reference.shorthand ? `${name}:${text}` : text;
  }
  return findings;
}

function globalAccess({ name, use, scope }: Reference): string {
  const property = `${GLOBAL}.${name}`;
  if (use === "read") return ALWAYS_DEFINED.has(name) ? property : `(${property}??${RUNTIME}.read("${name}"))`;
  const mustExist = use === "update" || (use === "assign" && scope.strict);
  if (use === "typeof") return property;
  return `${RUNTIME}.written(${mustExist ? `${RUNTIME}.holder("${name}")` : GLOBAL}).${name}`;
}

function surround({ around }: Reference, before: string, after: string): void {
  if (around === undefined) return;
  around[0].text = before;
  around[1].text = after;
}
