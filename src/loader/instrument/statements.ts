/** The half of the instrumenting walk that opens scopes and places the guards. */
import type * as Ast from "acorn";
import { ExpressionWalker, isAnonymousFunction } from "./expressions";
import { FUEL, guardStatement } from "./guards";
import { RUNTIME } from "./names";
import { Scope } from "./scope";

type Statement = Ast.Statement | Ast.ModuleDeclaration;
type Loop = Ast.ForStatement | Ast.ForInStatement | Ast.ForOfStatement | Ast.WhileStatement | Ast.DoWhileStatement;

export function directivesOf(body: readonly Statement[]): Ast.ExpressionStatement[] {
  const end = body.findIndex((node) => node.type !== "ExpressionStatement" || node.directive === undefined);
  return body.slice(0, end < 0 ? body.length : end) as Ast.ExpressionStatement[];
}

export function saysUseStrict(body: readonly Statement[]): boolean {
  return directivesOf(body).some(({ directive }) => directive === "use strict");
}

/** A private field whose initializer hands over the others. */
const CAPTURING_FIELD = "__pcFields";

const NOT_RUN_IN_PLACE = new Set(["FunctionDeclaration", "ImportDeclaration", "EmptyStatement"]);

function leavesEarly(node: Ast.Statement | undefined): boolean {
  return node?.type === "BlockStatement"
    ? leavesEarly(node.body.at(-1))
    : /^(Return|Throw|Break|Continue)/.test(node?.type ?? "");
}

const statementsOf = (node: Ast.Statement): readonly Ast.Statement[] =>
  node.type === "BlockStatement" ? node.body : [node];

export class Walker extends ExpressionWalker {
  visit(node: Ast.AnyNode): void {
    switch (node.type) {
      case "FunctionDeclaration":
        if (node.id) this.scope.declare(node.id.name);
        // In sloppy code a function in a block is also a variable of the function around it.
        if (node.id && !this.scope.strict && !node.async && !node.generator) this.scope.variables.declare(node.id.name);
        return this.function(node);
      case "FunctionExpression":
      case "ArrowFunctionExpression":
        return this.function(node);
      case "ClassDeclaration":
        if (node.id) this.scope.declare(node.id.name);
        return this.class(node);
      case "ClassExpression":
        return this.class(node);
      case "VariableDeclaration":
        for (const { id, init } of node.declarations) {
          this.binding(id, node.kind === "var" ? this.scope.variables : this.scope);
          if (init) this.visit(init);
        }
        return;
      case "BlockStatement":
        return this.inside(new Scope(this.scope, "block"), () => this.block(node.body));
      case "SwitchStatement":
        this.visit(node.discriminant);
        return this.inside(new Scope(this.scope, "block"), () => {
          for (const { test, consequent } of node.cases) {
            if (test) this.visit(test);
            if (consequent[0])
              this.edits.insert(consequent[0].start, this.blocks.statement("branch", consequent, node));
            this.block(consequent);
          }
        });
      case "IfStatement":
        this.visit(node.test);
        this.branch(node.consequent);
        return node.alternate ? this.branch(node.alternate) : undefined;
      case "TryStatement":
        return this.try(node);
      case "WithStatement":
        return this.with(node);
      case "LabeledStatement":
      case "ForStatement":
      case "ForInStatement":
      case "ForOfStatement":
      case "WhileStatement":
      case "DoWhileStatement":
        return this.labeled(node);
      default:
        return this.expression(node);
    }
  }

  statements(body: readonly Statement[], visit?: (node: Statement) => void): void {
    let previous: Statement | undefined;
    for (const [index, node] of body.entries()) {
      if (previous?.type === "IfStatement" && leavesEarly(previous.consequent) && !NOT_RUN_IN_PLACE.has(node.type)) {
        this.edits.insert(node.start, `;${this.blocks.statement("branch", body.slice(index), node)}`);
      }
      // A rewritten statement may start with a parenthesis, which would continue the one before.
      if (previous && node.type === "ExpressionStatement" && this.edits.source[previous.end - 1] !== ";") {
        this.edits.insert(node.start, ";");
      }
      if (visit) visit(node);
      else this.visit(node);
      previous = node;
    }
  }

  /** The statements of the present scope. */
  private block(body: readonly Statement[]): void {
    if (body[0]) this.captureSite(this.scope, body[0].start, this.scope);
    this.statements(body);
  }

  private inside(scope: Scope, walk: () => void): void {
    const outer = this.scope;
    this.scope = scope;
    walk();
    this.scope = outer;
  }

  private insideFunction(scope: Scope, sloppyThis: boolean, walk: () => void): void {
    const outer = this.sloppyThis;
    this.sloppyThis = sloppyThis;
    this.functionDepth++;
    this.inside(scope, walk);
    this.functionDepth--;
    this.sloppyThis = outer;
  }

  private function(node: Ast.Function, constructs = false): void {
    const { body } = node;
    const strict = this.scope.strict || (body.type === "BlockStatement" && saysUseStrict(body.body));
    const parameters = new Scope(this.scope, "closure", strict);
    parameters.constructs = constructs;
    if (node.type !== "ArrowFunctionExpression") for (const name of ["this", "arguments"]) parameters.declare(name);
    if (node.type === "FunctionExpression" && node.id) parameters.declare(node.id.name);
    this.insideFunction(parameters, node.type === "ArrowFunctionExpression" ? this.sloppyThis : !strict, () => {
      for (const parameter of node.params) this.binding(parameter, parameters, true);
      if (body.type !== "BlockStatement") return this.guardedBody(body);
      const directives = directivesOf(body.body);
      // Guarded code is not valid asm.js, and V8 would print a warning.
      for (const { directive, start } of directives) if (directive === "use asm") this.edits.insert(start + 1, "no ");
      const last = directives.at(-1);
      const statements = body.body.slice(directives.length);
      const prologue = guardStatement(FUEL.entry) + this.blocks.statement("function", statements, body);
      const start = last?.end ?? body.start + 1;
      this.edits.insert(start, (last ? ";" : "") + prologue);
      this.scope = new Scope(parameters, "function");
      this.captureSite(parameters, start, this.scope);
      this.block(statements);
    });
  }

  private class(node: Ast.Class): void {
    const scope = new Scope(this.scope, "block", true);
    if (node.id) scope.declare(node.id.name);
    this.inside(scope, () => {
      if (node.superClass) this.visit(node.superClass);
      this.captureClass(node.body);
      for (const member of node.body.body) {
        if (member.type !== "StaticBlock" && member.computed) this.visit(member.key);
        const own = new Scope(scope, "closure");
        own.declare("this");
        this.insideFunction(own, false, () => {
          if (member.type === "StaticBlock") this.block(member.body);
          else if (member.type === "PropertyDefinition") this.field(member);
          else this.function(member.value, member.kind === "constructor" && !node.superClass);
        });
        if (member.type === "PropertyDefinition" && this.edits.source[member.end - 1] !== ";") {
          this.edits.insert(member.end, ";");
        }
      }
    });
  }

  /** A class hands over itself and its static private fields, and each instance its own. */
  private captureClass({ start, body }: Ast.ClassBody): void {
    const privates = body.flatMap((member) =>
      member.type === "PropertyDefinition" && member.key.type === "PrivateIdentifier"
        ? [{ name: member.key.name, isStatic: member.static }]
        : [],
    );
    const instances = new Scope(this.scope, "closure");
    for (const [owner, text] of [
      [this.scope, (call: string) => `static{${call}}`],
      [instances, (call: string) => `#${CAPTURING_FIELD}=${call};`],
    ] as const) {
      const edit = this.edits.insert(start + 1);
      owner.sites.push({ offset: start, scope: owner, fill: (call) => void (edit.text = text(call)) });
    }
    this.captures.add(this.scope, "this", false);
    // The text of a loaded class may be loaded again, and has that field already.
    if (privates.some(({ name }) => name === CAPTURING_FIELD)) return;
    for (const { name, isStatic } of privates)
      this.captures.add(isStatic ? this.scope : instances, `this.#${name}`, true);
  }

  /** An arrow function in it may be all that holds the instance. */
  private field({ key, computed, value }: Ast.PropertyDefinition): void {
    if (!value) return;
    const before = this.edits.insert(value.start);
    this.initializer(value);
    const after = this.edits.insert(value.end);
    if (computed && isAnonymousFunction(value)) return;
    const given = key.type === "Literal" ? String(key.value) : (key as Ast.Identifier).name;
    const name = JSON.stringify(key.type === "PrivateIdentifier" ? `#${given}` : given);
    const fill = (call: string): void => {
      // A function keeps the name of its field.
      [before.text, after.text] = isAnonymousFunction(value)
        ? [`(${call},{[${name}]:`, `}[${name}])`]
        : [`(${call},`, ")"];
    };
    this.scope.sites.push({ offset: value.start, fill });
  }

  private try({ block, handler, finalizer }: Ast.TryStatement): void {
    this.visit(block);
    if (handler) {
      this.inside(new Scope(this.scope, "block"), () => {
        if (handler.param) this.binding(handler.param, this.scope, true);
        this.captureSite(this.scope, handler.body.start + 1, this.scope);
        this.guardedBlock(handler.body, this.blocks.statement("catch", handler.body.body, handler));
      });
    }
    if (finalizer) this.guardedBlock(finalizer);
  }

  private guardedBlock(block: Ast.BlockStatement, counter = ""): void {
    this.edits.insert(block.start + 1, guardStatement(FUEL.entry) + counter);
    this.visit(block);
  }

  private branch(node: Ast.Statement): void {
    if (node.type === "IfStatement") return this.visit(node);
    this.wrap(node, `{${this.blocks.statement("branch", statementsOf(node), node)}`, "}", () => this.visit(node));
  }

  private with({ object, body }: Ast.WithStatement): void {
    this.wrap(object, `${RUNTIME}.withObject((`, "))", () => this.visit(object));
    const scope = new Scope(this.scope, "block");
    scope.dynamic = true;
    this.inside(scope, () => this.visit(body));
  }

  /** A statement with its labels, if any: nothing may come between a label and its loop. */
  private labeled(outermost: Ast.LabeledStatement | Loop): void {
    let node: Ast.Statement = outermost;
    while (node.type === "LabeledStatement") node = node.body;
    if (!/^(For|While|DoWhile)/.test(node.type)) return this.visit(node);
    const loop = node as Loop;
    const walk = (cost: number): void => this.inside(new Scope(this.scope, "block"), () => this.loop(loop, cost));
    if (loop.type !== "ForOfStatement" || !loop.await) return walk(0);
    this.noteAwait();
    // Each way out of a `for await` comes after an await.
    this.wrap(outermost, "try{", `}finally{${guardStatement(FUEL.await)}}`, () => walk(FUEL.await));
  }

  private loop(node: Loop, awaitCost: number): void {
    if (node.type === "ForStatement" && node.init) this.visit(node.init);
    if (node.type === "ForInStatement" || node.type === "ForOfStatement") {
      if (node.left.type === "VariableDeclaration") this.visit(node.left);
      else this.target(node.left, "assign");
      this.visit(node.right);
    }
    const workBefore = this.work;
    if ("test" in node && node.test) this.visit(node.test);
    if (node.type === "ForStatement" && node.update) this.visit(node.update);
    const { body } = node;
    const isBlock = body.type === "BlockStatement";
    const counter = this.blocks.statement("branch", statementsOf(body), body);
    const guard = this.edits.insert(isBlock ? body.start + 1 : body.start);
    this.captureSite(this.scope, guard.start, undefined);
    this.visit(body);
    if (!isBlock) this.edits.insert(body.end, "}");
    const cost = awaitCost + (this.work === workBefore ? FUEL.plainTurn : FUEL.turn);
    guard.text = (isBlock ? "" : "{") + guardStatement(cost) + counter;
  }
}
