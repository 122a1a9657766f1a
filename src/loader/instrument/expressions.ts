/** The half of the instrumenting walk that deals with expressions and patterns. `statements.ts` has the rest. */
import type * as Ast from "acorn";
import { base } from "acorn-walk";
import { Blocks } from "./blocks";
import { Captures } from "./captures";
import type { Edit, Edits } from "./edits";
import { FUEL, guardExpression } from "./guards";
import { GLOBAL, MODULE, RUNTIME } from "./names";
import type { Reference, Use } from "./references";
import type { Scope } from "./scope";

type Descend = (node: Ast.AnyNode, state: undefined, visit: (child: Ast.AnyNode) => void) => void;
const CHILDREN = base as unknown as Record<string, Descend>;

const FUNCTIONS = new Set(["FunctionExpression", "ArrowFunctionExpression"]);
const INERT = new Set(["Literal", "Identifier", "ClassExpression", ...FUNCTIONS]);

export function isAnonymousFunction(node: Ast.AnyNode): boolean {
  if (node.type === "ArrowFunctionExpression") return true;
  return (node.type === "FunctionExpression" || node.type === "ClassExpression") && !node.id;
}

function readsConstructor(node: Ast.AnyNode): node is Ast.MemberExpression {
  if (node.type !== "MemberExpression") return false;
  const { property, computed } = node;
  if (computed) return property.type === "Literal" && property.value === "constructor";
  return property.type === "Identifier" && property.name === "constructor";
}

export abstract class ExpressionWalker {
  readonly references: Reference[] = [];
  readonly captures = new Captures();
  topLevelAwait = false;
  /** Counts the expressions that make a turn of a loop costly. */
  protected work = 0;
  protected functionDepth = 0;
  /** Whether `this` here can be the host's global object. */
  sloppyThis = false;
  private readonly visitChild = (child: Ast.AnyNode): void => this.visit(child);

  constructor(
    protected readonly edits: Edits,
    protected scope: Scope,
    protected readonly blocks = new Blocks(false),
  ) {}

  abstract visit(node: Ast.AnyNode): void;

  protected expression(node: Ast.AnyNode): void {
    switch (node.type) {
      case "Literal":
      case "PrivateIdentifier":
        return;
      case "Identifier":
        return void this.refer(node, "read");
      case "Super":
        return this.captures.use(this.scope, "this", false, node.start);
      case "ThisExpression":
        this.captures.use(this.scope, "this", false, node.start);
        if (this.sloppyThis) this.edits.replace(node.start, node.end, `(this===${RUNTIME}.outer?${GLOBAL}:this)`);
        return;
      case "MemberExpression":
      case "ChainExpression":
        // Every function's `constructor` is a compiler of the host's, which must give way to the process's own.
        if (!readsConstructor(node.type === "ChainExpression" ? node.expression : node)) return this.link(node);
        return this.wrap(node, `(${RUNTIME}.own(`, "))", () => this.link(node));
      case "CallExpression":
        return this.call(node, false);
      case "Property":
        if (node.shorthand && node.value.type === "Identifier") return void this.refer(node.value, "read", true);
        break;
      case "AssignmentExpression":
        return this.assigned(this.target(node.left, node.operator === "=" ? "assign" : "update"), node);
      case "UpdateExpression":
        return void this.target(node.argument, "update");
      case "UnaryExpression":
        return this.unary(node);
      case "AwaitExpression":
        this.noteAwait();
        return this.wrap(node, `${RUNTIME}.awaited(`, ")", () => this.children(node));
      case "YieldExpression":
        return this.wrap(node, `${RUNTIME}.yielded(`, ")", () => this.children(node));
      case "ImportExpression":
        this.work++;
        this.edits.insert(node.start, `${MODULE}.`);
        break;
      case "MetaProperty":
        if (node.meta.name === "import") this.edits.replaceLines(node.start, node.end, `${MODULE}.meta`);
        return;
      case "NewExpression":
      case "TemplateLiteral":
      case "ObjectExpression":
      case "ArrayExpression":
        this.work++;
        break;
    }
    this.children(node);
  }

  protected children(node: Ast.AnyNode): void {
    CHILDREN[node.type]!(node, undefined, this.visitChild);
  }

  protected noteAwait(): void {
    if (this.functionDepth === 0) this.topLevelAwait = true;
  }

  protected wrap(node: Ast.Node, before: string | undefined, after: string | undefined, inside: () => void): void {
    this.edits.insert(node.start, before);
    inside();
    this.edits.insert(node.end, after);
  }

  /** For what runs before its function's own guard: the defaults of parameters, and class fields. */
  protected initializer(node: Ast.Expression): void {
    if (INERT.has(node.type)) this.visit(node);
    else this.wrap(node, `(${guardExpression(0)},`, ")", () => this.visit(node));
  }

  /** A pattern that declares its names in `owner`. */
  protected binding(node: Ast.Pattern, owner: Scope, isParameter = false): void {
    if (node.type === "Identifier") return owner.declare(node.name);
    if (node.type !== "AssignmentPattern") return this.parts(node, (part) => this.binding(part, owner, isParameter));
    this.binding(node.left, owner, isParameter);
    if (isParameter) this.initializer(node.right);
    else this.visit(node.right);
  }

  /** What is assigned to. Returns the reference, if it is a plain name. */
  protected target(node: Ast.Pattern | Ast.Expression, use: Use, shorthand = false): Reference | undefined {
    if (node.type === "Identifier") return this.refer(node, use, shorthand);
    if (node.type === "AssignmentPattern") this.assigned(this.target(node.left, use, shorthand), node);
    else if (node.type === "ObjectPattern" || node.type === "ArrayPattern" || node.type === "RestElement") {
      this.parts(node, (part, isShorthand) => this.target(part, use, isShorthand));
    } else if (node.type === "MemberExpression") this.changed(node);
    else this.children(node);
    return undefined;
  }

  /** Lets `owner` hand over its variables at `offset`, by a statement or else before a comma. */
  protected captureSite(owner: Scope, offset: number, scope: Scope | undefined, separator = ";"): void {
    const edit = this.edits.insert(offset);
    owner.sites.push({ offset, scope, fill: (call) => void (edit.text = call + separator) });
  }

  /** A property that is assigned or deleted. Its object goes through the write barrier. */
  private changed(node: Ast.MemberExpression): void {
    const { object, property } = node;
    const isNew = object.type === "ThisExpression" && this.scope.closure.constructs;
    if (isNew || property.type === "PrivateIdentifier") return this.link(node);
    if (object.type === "Super") {
      this.visit(object);
      const barrier = `(${RUNTIME}.written(this),`;
      if (node.computed) return this.wrap(property, barrier, ")", () => this.visit(property));
      return this.edits.replaceLines(object.end, node.end, `[${barrier}"${(property as Ast.Identifier).name}")]`);
    }
    this.wrap(object, `${RUNTIME}.written((`, "))", () => this.visit(object));
    if (node.computed) this.visit(property);
  }

  protected guardedBody(body: Ast.Expression): void {
    const prologue = `(${guardExpression(FUEL.entry)},${this.blocks.expression("function", [body], body)},`;
    this.wrap(body, prologue, ")", () => {
      this.captureSite(this.scope, body.start, this.scope, ",");
      this.visit(body);
    });
  }

  private parts(node: Ast.Pattern, each: (part: Ast.Pattern, shorthand: boolean) => void): void {
    if (node.type === "RestElement") each(node.argument, false);
    if (node.type === "ArrayPattern") for (const element of node.elements) if (element) each(element, false);
    if (node.type !== "ObjectPattern") return;
    for (const property of node.properties) {
      if (property.type === "Property" && property.computed) this.visit(property.key);
      if (property.type === "Property") each(property.value, property.shorthand);
      else each(property, false);
    }
  }

  private assigned(
    reference: Reference | undefined,
    { left, right }: Ast.AssignmentExpression | Ast.AssignmentPattern,
  ): void {
    if (reference !== undefined && isAnonymousFunction(right)) reference.around = this.reserveAround(right);
    // V8 takes `a.b = function () {}` to be long-lived, and it would keep its whole run alive until a full collection.
    else if (left.type === "MemberExpression" && FUNCTIONS.has(right.type))
      this.wrap(right, "(0,", ")", () => this.visit(right));
    else this.visit(right);
  }

  private reserveAround(node: Ast.AnyNode): [Edit, Edit] {
    const before = this.edits.insert(node.start);
    this.visit(node);
    return [before, this.edits.insert(node.end)];
  }

  private refer(node: Ast.Identifier, use: Use, shorthand = false): Reference {
    const edit = this.edits.replace(node.start, node.end);
    const reference: Reference = { name: node.name, use, scope: this.scope, edit, shorthand, around: undefined };
    this.references.push(reference);
    this.captures.use(this.scope, node.name, use === "assign" || use === "update", node.start);
    return reference;
  }

  private unary(node: Ast.UnaryExpression): void {
    const { operator, argument } = node;
    if (operator === "typeof" && argument.type === "Identifier") {
      const before = this.edits.insert(node.start);
      this.refer(argument, "typeof").around = [before, this.edits.insert(node.end)];
    } else if (operator !== "delete") this.visit(argument);
    else if (argument.type === "Identifier") this.refer(argument, "delete");
    else if (argument.type === "MemberExpression") this.changed(argument);
    // Nothing can be put inside an optional chain without changing where it stops.
    else if (argument.type === "ChainExpression")
      this.wrap(node, `(${RUNTIME}.hasUntrackedWrites=true,`, ")", () => this.link(argument));
    else this.visit(argument);
  }

  /** A member access that must stay a reference. Inside an optional chain, so must each link before it. */
  private link(node: Ast.AnyNode, inChain = false): void {
    if (node.type === "ChainExpression") return this.link(node.expression, true);
    if (node.type === "CallExpression") return this.call(node, inChain);
    if (node.type !== "MemberExpression") return this.visit(node);
    if (inChain) this.link(node.object, true);
    else this.visit(node.object);
    if (node.computed) this.visit(node.property);
  }

  private call(node: Ast.CallExpression, inChain: boolean): void {
    this.work++;
    const { callee } = node;
    const [first] = node.arguments;
    if (callee.type === "Identifier" && callee.name === "eval" && !node.optional && first?.type !== "SpreadElement") {
      if (first === undefined) return;
      if (!this.scope.strict) this.scope.variables.dynamic = true;
      const reference = this.refer(callee, "eval");
      reference.around = this.reserveAround(first);
      for (const argument of node.arguments.slice(1)) this.visit(argument);
      return;
    }
    // `x.constructor()` needs its `this`, unless `x` is plainly a function.
    const compiles =
      readsConstructor(callee) && (isAnonymousFunction(callee.object) || readsConstructor(callee.object));
    if (compiles && !inChain) this.visit(callee);
    else this.link(callee, inChain);
    for (const argument of node.arguments) this.visit(argument);
  }
}
