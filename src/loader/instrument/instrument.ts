/** Turns JavaScript into the body of a `Factory`: guarded, cut off from the host's globals, and on the same lines. */
import { parse, type Options, type Program } from "acorn";
import { Blocks, type Block } from "./blocks";
import { Edits } from "./edits";
import { FUEL, guardStatement } from "./guards";
import { leadingRequires, type LeadingRequire } from "./leading-requires";
import { ModuleSyntax, type ModuleShape } from "./module-syntax";
import { COMMONJS_VARIABLES, FUEL_COUNTER, RECORDING, RESERVED, RUNTIME } from "./names";
import { rewriteReferences, type EvalSite, type Findings } from "./references";
import { Scope } from "./scope";
import { directivesOf, saysUseStrict, Walker } from "./statements";

export interface Instrumented extends Findings {
  code: string;
  edits: Edits;
  blocks: readonly Block[];
  /** Present for an ES module. */
  shape?: ModuleShape;
  topLevelAwait: boolean;
  leadingRequires: readonly LeadingRequire[];
}

/** Newer syntax is lowered first, even where V8 knows it: `await using` resumes at places that hold no guard. */
const ECMA_VERSION = 2025;
/** Separates the wrapper from the edited source in `Instrumented.code`. */
const MARK = "/*source*/";

/** The scopes around a text, and the walk over it. */
class Pass {
  readonly wrapper = new Scope(undefined, "function");
  readonly imports = new Scope(this.wrapper, "block");
  readonly top: Scope;
  readonly edits: Edits;
  readonly program: Program;
  readonly walker: Walker;
  readonly blocks: Blocks;
  /** What a file begins with. */
  readonly prologue: string;

  constructor(source: string, options: Partial<Options>, counted = false) {
    // V8 reads `#!` only at the very start, and the text is about to be wrapped.
    this.edits = new Edits(source.startsWith("#!") ? `//${source.slice(2)}` : source);
    this.program = parse(this.edits.source, { ecmaVersion: ECMA_VERSION, ...options });
    const strict = options.sourceType === "module" || saysUseStrict(this.program.body);
    this.top = new Scope(this.imports, "function", strict);
    this.blocks = new Blocks(counted);
    this.prologue = guardStatement(FUEL.entry) + this.blocks.statement("function", [], this.program);
    this.walker = new Walker(this.edits, this.top, this.blocks);
  }

  /** Makes closures hand over their variables, and gives the statements that do so for the outermost scopes. */
  capture(): string {
    let text = "";
    const site = { offset: 0, fill: (call: string) => void (text += `${call};`) };
    for (const scope of [this.wrapper, this.imports, this.top]) scope.sites.push(site);
    const complete = this.walker.captures.fillSites(this.top, this.imports);
    return complete ? text : `${RECORDING}?.refuse("a closure whose variables are out of reach");`;
  }

  /** Walks a script, and puts `prologue` after its directives. */
  script(prologue: () => string): Findings {
    const directives = directivesOf(this.program.body);
    const start = this.edits.insert(directives.at(-1)?.end ?? 0);
    this.walker.statements(this.program.body.slice(directives.length));
    start.text = `;${prologue()}`;
    return rewriteReferences(this.walker.references, this);
  }
}

/** The body of a factory that returns `expression`. Names left for run time are caught before they reach the host. */
export function factoryBody(expression: string, dynamic: boolean): string {
  if (!dynamic) return `${RECORDING}?.guards(__pcValue=>{${FUEL_COUNTER}=__pcValue});return ${expression}`;
  return `${RECORDING}?.refuse("eval or with");with(${RUNTIME}.scope)return(function(${RESERVED.join()}){return ${expression}})(${RESERVED.join()})`;
}

export function instrumentCommonJs(source: string, counted = false): Instrumented {
  const pass = new Pass(source, { sourceType: "commonjs" }, counted);
  for (const name of COMMONJS_VARIABLES) pass.wrapper.declare(name);
  const findings = pass.script(() => pass.prologue + pass.capture());
  const code = factoryBody(
    `(function(${COMMONJS_VARIABLES.join()}){${MARK}${pass.edits.apply()}\n})`,
    findings.dynamic,
  );
  const { edits, blocks, program, top } = pass;
  const leading = top.find("require") === pass.wrapper ? leadingRequires(program) : [];
  return { ...findings, code, edits, blocks: blocks.list, topLevelAwait: false, leadingRequires: leading };
}

/**
 * An ES module becomes a generator. Its first step hoists its functions and declares its bindings, so that a cycle can
 * be linked before any of it runs; its second step is the module's body.
 */
export function instrumentModule(source: string, withCommonJsVariables: boolean, counted = false): Instrumented {
  const pass = new Pass(source, { sourceType: "module" }, counted);
  const { walker, edits, wrapper } = pass;
  if (withCommonJsVariables) for (const name of COMMONJS_VARIABLES) wrapper.declare(name);
  const syntax = new ModuleSyntax(edits, walker);
  walker.statements(pass.program.body, (node) => syntax.visit(node));
  for (const { local } of syntax.shape.imports) pass.imports.declare(local);
  const findings = rewriteReferences(walker.references, pass);
  const { topLevelAwait } = walker;
  const head = `"use strict";${syntax.finish()}yield;${pass.prologue}${pass.capture()}`;
  const generator = `(${topLevelAwait ? "async " : ""}function*(){${head}${MARK}${edits.apply()}\n})`;
  const code = factoryBody(`(function(${wrapper.declared.join()}){return${generator}()})`, findings.dynamic);
  return {
    ...findings,
    code,
    edits,
    blocks: pass.blocks.list,
    shape: syntax.shape,
    topLevelAwait,
    leadingRequires: [],
  };
}

/** The text that `new Function` builds. */
export function instrumentFunction(source: string): string {
  const pass = new Pass(`(${source})`, { sourceType: "script" });
  pass.walker.statements(pass.program.body);
  const { dynamic } = rewriteReferences(pass.walker.references, pass);
  return pass.capture() + factoryBody(pass.edits.apply(), dynamic);
}

/** The text of an indirect eval, or of a script. What outlasts it becomes a property of its global. */
export function instrumentGlobalCode(source: string, isScript = false): string {
  const pass = new Pass(source, { sourceType: "script" });
  const lexical = new Scope(pass.top, "block");
  const walker = new Walker(pass.edits, lexical);
  const directives = directivesOf(pass.program.body);
  const start = pass.edits.insert(directives.at(-1)?.end ?? 0);
  walker.statements(pass.program.body.slice(directives.length));
  rewriteReferences(walker.references, pass);
  const functions = pass.program.body.flatMap((node) => (node.type === "FunctionDeclaration" ? node.id.name : []));
  const names = pass.top.strict && !isScript ? [] : [...new Set([...pass.top.declared, ...functions])];
  const hidden = isScript ? lexical.declared.filter((name) => !names.includes(name)) : [];
  const publish = (method: string) => (name: string) =>
    `${RUNTIME}.${method}("${name}",()=>${name},__pcValue=>${name}=__pcValue)`;
  const published = [...names.map(publish("publish")), ...hidden.map(publish("publishLexical"))];
  // A declaration, unlike an expression, leaves the value of the eval alone.
  if (published.length > 0) start.text = `;let __pcPublished=[${published.join()}];`;
  return pass.edits.apply();
}

/** The text of a direct eval. Any free name in it may be a local of its caller, so all are left for run time. */
export function instrumentDirectEval(source: string, site: EvalSite): string {
  const pass = new Pass(source, { sourceType: "commonjs", allowSuperOutsideMethod: true, checkPrivateFields: false });
  for (const name of site) pass.imports.declare(name);
  pass.top.dynamic = true;
  pass.walker.sloppyThis = true;
  pass.script(() => "");
  return pass.edits.apply();
}

/** The offset in the source from which an offset in `code` came. */
export function sourceOffset({ code, edits }: Instrumented, offset: number): number {
  return edits.sourceOffset(Math.max(0, offset - code.indexOf(MARK) - MARK.length));
}
