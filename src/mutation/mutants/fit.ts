/** Makes the text of an expression mean, in the place of another, what it means alone. */
import type { NodePath } from "@babel/traverse";

const OPERATORS = /^(Binary|Logical|Unary|Await|TSAs|TSSatisfies|TSNonNull)Expression$/;
const TIGHT_KEYS = ["object", "callee", "tag", "superClass"];
const BINDS_TIGHTLY = /^(Identifier|(?!Numeric)\w+Literal|(This|Array|(Optional)?(Member|Call))Expression)$/;
/** A list falls apart among arguments, and the others start a statement or an arrow's body as something else. */
const MISREAD = /^(Sequence|Object|Function|Class)Expression$/;

function needsParentheses(type: string | undefined, { node, parent, key }: NodePath): boolean {
  if (node.extra?.parenthesized) return false;
  if (type === undefined) return true;
  // Stryker swaps a binary operator for one of the same precedence.
  if (type === node.type && /^(Binary|Object)Expression$/.test(type)) return false;
  if (MISREAD.test(type)) return true;
  const tight =
    OPERATORS.test(parent.type) ||
    TIGHT_KEYS.includes(key as string) ||
    (parent.type === "ConditionalExpression" && key === "test" && !/^(Binary|Logical|Unary)/.test(type));
  return tight && !BINDS_TIGHTLY.test(type);
}

export function fitted(
  text: string,
  path: NodePath,
  source: string,
  typeOf: (expression: string) => string | undefined,
): string {
  const { start, end } = path.node;
  if (!path.isExpression()) return text;
  if (needsParentheses(typeOf(text), path)) return `(${text})`;
  const gap = (neighbour = ""): string => (/[\w$]/.test(neighbour) ? " " : "");
  return gap(source[start! - 1]) + text + gap(source[end!]);
}
