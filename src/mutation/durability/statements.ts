/** Durability mutants that move or wrap whole statements. */
import type { NodePath } from "@babel/traverse";
import type { Node } from "@babel/types";
import { replace } from "../mutants/change";
import type { Change } from "../mutants/change";
import { fsCallOf, isCall, isSync, nameOf } from "./fs-calls";
import type { CallPath, FsCall } from "./fs-calls";

/** To lose an error of one of these is to acknowledge what is not stored. */
const STORES = /^(write(File|v)?|appendFile|f?(data)?sync|rename|link|copyFile|f?truncate)$/;

function statementText({ start, end }: Node, source: string): string {
  const text = source.slice(start!, end!);
  return text.endsWith(";") ? text : `${text};`;
}

/** The calls that `path` makes itself, and not in a function that it defines. */
function callsIn(path: NodePath): CallPath[] {
  const calls: CallPath[] = [];
  path.traverse({ enter: (each) => void (isCall(each) ? calls.push(each) : each.isFunction() && each.skip()) });
  return calls;
}

/** The function or method of this file that is called. */
function calledBy(call: CallPath): NodePath | undefined {
  const { callee } = call.node;
  if (callee.type === "Identifier") {
    const declared = call.scope.getBinding(callee.name)?.path;
    return declared?.isVariableDeclarator() ? (declared.get("init") as NodePath) : declared;
  }
  if (callee.type !== "MemberExpression" || callee.object.type !== "ThisExpression") return undefined;
  const members = call.findParent((each) => each.isClassBody())?.get("body") as NodePath[] | undefined;
  return members?.find(({ node }) => "key" in node && nameOf(node.key) === nameOf(callee));
}

function usesDisk(path: NodePath, source: string, seen = new Set<Node>()): boolean {
  return callsIn(path).some((call) => {
    if (fsCallOf(call, source) || isSync(call)) return true;
    const called = calledBy(call);
    return called?.isFunction() && seen.size < seen.add(called.node).size && usesDisk(called, source, seen);
  });
}

/** A declaration stays where it is, since the next statement may need its name. */
const isMovable = (path: NodePath): boolean =>
  path.isExpressionStatement() || path.isIfStatement() || path.isLoop() || path.isTryStatement();

export function swapWithNext(first: NodePath, source: string): Change[] {
  if (!first.inList || !isMovable(first)) return [];
  const second = first.getNextSibling();
  if (!second.node || !isMovable(second) || !usesDisk(first, source) || !usesDisk(second, source)) return [];
  const moved = ({ node }: NodePath): string =>
    node.type === "ExpressionStatement" ? statementText(node, source) : source.slice(node.start!, node.end!);
  const parts = [
    { path: first, text: moved(second) },
    { path: second, text: moved(first) },
  ];
  return [{ mutator: "SwapFsCalls", parts }];
}

export function swallowFailure(call: CallPath, { name, style }: FsCall, source: string): Change[] {
  const statement = call.findParent((each) => each.isStatement());
  const throws = style === "sync" || call.parentPath.isAwaitExpression();
  if (!STORES.test(name) || !throws || !statement?.isExpressionStatement()) return [];
  if (statement.getFunctionParent() !== call.getFunctionParent()) return [];
  return [replace("SwallowError", statement, `try { ${statementText(statement.node, source)} } catch {}`)];
}

export function swallowRethrow(path: NodePath): Change[] {
  const inCatch = path.findParent((each) => each.isCatchClause() || each.isFunction())?.isCatchClause();
  return path.isThrowStatement() && inCatch ? [replace("SwallowError", path, "{}")] : [];
}
