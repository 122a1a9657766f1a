/** Where a switch between a mutant and the original can stand, without changing what the original means. */
import type { NodePath } from "@babel/traverse";
import type { Node } from "@babel/types";
import type { Span } from "../edits";
import { spanOf } from "./change";

/** `before` goes ahead of the switch of a statement. For an expression, it and `after` go round each branch. */
export interface SwitchSite extends Span {
  kind: "statement" | "expression";
  before: string;
  after: string;
}

const LINK = /^((Optional)?(Member|Call)|TSNonNull)Expression$/;
const TAKES_NO_VALUE =
  /^(UpdateExpression|TaggedTemplateExpression|ArrayPattern|RestElement|ImportAttribute|Export\w*Specifier)$/;

/** Not a part of a chain, which would lose its `this` or its `?.`, nor something assigned to, nor a name. */
function isValue({ node, parent, key, parentPath }: NodePath): boolean {
  if (TAKES_NO_VALUE.test(parent.type)) return false;
  if (key === "object" || key === "callee" || parent.type === "TSNonNullExpression") return !LINK.test(node.type);
  if (key === "key") return "computed" in parent && parent.computed === true;
  if (key === "left") return parent.type === "BinaryExpression" || parent.type === "LogicalExpression";
  if (parent.type === "UnaryExpression") return parent.operator !== "delete";
  return key !== "id" && parentPath?.parent.type !== "ObjectPattern";
}

/** The name that a function takes from the variable or the key that it is given to. */
function inferredName({ node, parent }: NodePath): string | undefined {
  if (node.type !== "ArrowFunctionExpression") return undefined;
  const named: Node | undefined =
    "key" in parent ? parent.key : parent.type === "VariableDeclarator" ? parent.id : undefined;
  return named?.type === "Identifier" ? named.name : named?.type === "StringLiteral" ? named.value : undefined;
}

function expressionSite(path: NodePath): SwitchSite {
  const span = spanOf(path.node);
  const name = inferredName(path);
  const key = `[${JSON.stringify(name)}]`;
  const [before, after] = name === undefined ? ["", ""] : [`{${key}:`, `}${key}`];
  return { ...span, kind: "expression", before, after };
}

function statementSite(path: NodePath, source: string): SwitchSite | undefined {
  const { node, parentPath } = path;
  if (parentPath?.isLabeledStatement()) return statementSite(parentPath, source);
  if (path.isDeclaration()) return undefined;
  const directives = node.type === "BlockStatement" ? node.directives : [];
  const before = directives.map(({ value }) => `${source.slice(value.start!, value.end!)};`).join("");
  return { ...spanOf(node), kind: "statement", before, after: "" };
}

/** Nothing for what never runs, such as a type. */
export function siteOf(changed: NodePath, source: string): SwitchSite | undefined {
  if (changed.findParent((ancestor) => ancestor.isTSType())) return undefined;
  if (changed.isSwitchCase())
    return { ...bodyOfCase(changed.node.consequent), kind: "statement", before: "", after: "" };
  const path = changed.find((each) => each.isStatement() || (each.isExpression() && isValue(each)));
  if (!path) return undefined;
  return path.isStatement() ? statementSite(path, source) : expressionSite(path);
}

export const bodyOfCase = (statements: readonly Node[]): Span => ({
  start: statements[0]!.start!,
  end: statements.at(-1)!.end!,
});
