/** The `require` calls with which a CommonJS file begins, before any code that could affect how they load. */
import type * as Ast from "acorn";

export interface LeadingRequire {
  specifier: string;
  /** The properties that are read from the result at once, as by `const { a, b } = require("...")`. */
  reads: string[];
}

/** What tsc and Babel wrap around a `require`. They only copy what the module exports. */
const INTEROP = /^(__importDefault|_interopRequireDefault)$/;

const isName = (node: Ast.AnyNode | undefined, name: string): boolean =>
  node?.type === "Identifier" && node.name === name;

function requireIn(node: Ast.AnyNode): LeadingRequire | undefined {
  if (node.type === "MemberExpression" && !node.computed && node.property.type === "Identifier") {
    const inner = node.object.type === "CallExpression" ? requireIn(node.object) : undefined;
    return inner?.reads.length === 0 ? { ...inner, reads: [node.property.name] } : undefined;
  }
  if (node.type !== "CallExpression" || node.callee.type !== "Identifier" || node.arguments.length !== 1)
    return undefined;
  const [argument] = node.arguments as [Ast.Expression];
  if (INTEROP.test(node.callee.name)) {
    const inner = requireIn(argument);
    return inner?.reads.length === 0 ? { ...inner, reads: ["__esModule"] } : undefined;
  }
  const named = node.callee.name === "require" && argument.type === "Literal" && typeof argument.value === "string";
  return named ? { specifier: argument.value as string, reads: [] } : undefined;
}

/** An expression that changes nothing but the file's own exports, and cannot throw. */
function isInert(node: Ast.AnyNode): boolean {
  switch (node.type) {
    case "Literal":
    case "FunctionExpression":
    case "ArrowFunctionExpression":
    case "ThisExpression":
      return true;
    case "UnaryExpression":
      return node.operator === "void" && isInert(node.argument);
    case "LogicalExpression":
      return isInert(node.left) && isInert(node.right);
    case "MemberExpression":
      return !node.computed && (node.object.type === "ThisExpression" || isName(node.object, "exports"));
    case "AssignmentExpression":
      return (
        node.operator === "=" && node.left.type === "MemberExpression" && isInert(node.left) && isInert(node.right)
      );
    case "CallExpression": {
      const [target, key] = node.arguments;
      const defines = node.callee.type === "MemberExpression" && isName(node.callee.property, "defineProperty");
      return defines && isName(target, "exports") && key?.type === "Literal" && key.value === "__esModule";
    }
    default:
      return false;
  }
}

/** Nothing, if the pattern does more than read properties by name. */
function readsOf(pattern: Ast.Pattern | undefined): string[] | undefined {
  if (pattern === undefined || pattern.type === "Identifier") return [];
  if (pattern.type !== "ObjectPattern") return undefined;
  const names = pattern.properties.map((property) =>
    property.type === "Property" && !property.computed && property.value.type === "Identifier"
      ? (property.key as Partial<Ast.Identifier>).name
      : undefined,
  );
  return names.includes(undefined) ? undefined : (names as string[]);
}

export function leadingRequires({ body }: Ast.Program): LeadingRequire[] {
  const found: LeadingRequire[] = [];
  for (const node of body) {
    if (node.type === "FunctionDeclaration" || node.type === "EmptyStatement") continue;
    if (node.type !== "VariableDeclaration" && node.type !== "ExpressionStatement") break;
    const parts = node.type === "VariableDeclaration" ? node.declarations : [{ id: undefined, init: node.expression }];
    for (const { id, init } of parts) {
      if (!init || (isInert(init) && readsOf(id)?.length === 0)) continue;
      const [call, reads] = [requireIn(init), readsOf(id)];
      if (!call || !reads || (reads.length > 0 && call.reads.length > 0)) return found;
      found.push({ specifier: call.specifier, reads: [...call.reads, ...reads] });
    }
  }
  return found;
}
