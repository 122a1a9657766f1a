/** The mistakes that lose data, which no general mutation tool makes. */
import type { NodePath } from "@babel/traverse";
import { replace } from "../mutants/change";
import type { Change } from "../mutants/change";
import { dropSync, ignoreWriteCount, writeInPlace } from "./calls";
import { fsCallOf, isCall, nameOf } from "./fs-calls";
import { swallowFailure, swallowRethrow, swapWithNext } from "./statements";

const EXCLUSIVE_FLAG = /^([wa]x|x[wa])\+?$/;
const EXCLUSIVE_BIT = /^(O|COPYFILE)_EXCL$/;

function dropFlush(path: NodePath): Change[] {
  const flushes =
    path.isBooleanLiteral({ value: true }) &&
    path.parent.type === "ObjectProperty" &&
    nameOf(path.parent.key) === "flush";
  return flushes ? [replace("DropSync", path, "false")] : [];
}

/** Only where the value is not used. Elsewhere a promise in its place is a type error, which any test finds. */
function dropAwait(path: NodePath, source: string): Change[] {
  if (!path.isAwaitExpression()) return [];
  const guarded = path.findParent((each) => each.isTryStatement() || each.isFunction())?.isTryStatement();
  if (!path.parentPath.isExpressionStatement() && !(path.parentPath.isReturnStatement() && guarded)) return [];
  const operand = source.slice(path.node.start! + "await".length, path.node.end!).trimStart();
  return [replace("DropAwait", path, /^[\w$]/.test(operand) || path.key === "argument" ? operand : `void ${operand}`)];
}

function dropExclusive(path: NodePath): Change[] {
  const name = nameOf(path.node) ?? "";
  if (path.isStringLiteral() && EXCLUSIVE_FLAG.test(name) && path.key !== "key")
    return [replace("DropExclusive", path, `"${name.replace("x", "")}"`)];
  const isBit = EXCLUSIVE_BIT.test(name) && (path.parentPath?.isBinaryExpression() || path.listKey === "arguments");
  return isBit ? [replace("DropExclusive", path, "0")] : [];
}

function changesToCall(path: NodePath, source: string): Change[] {
  if (!isCall(path)) return [];
  const fs = fsCallOf(path, source);
  const ofFs = fs ? [writeInPlace, ignoreWriteCount, swallowFailure].flatMap((make) => make(path, fs, source)) : [];
  return [...dropSync(path, source), ...ofFs];
}

const MUTATORS: readonly ((path: NodePath, source: string) => Change[])[] = [
  changesToCall,
  dropFlush,
  dropAwait,
  dropExclusive,
  swapWithNext,
  swallowRethrow,
];

export function durabilityChanges(program: NodePath, source: string): Change[] {
  const paths: NodePath[] = [];
  program.traverse({ enter: (path) => void paths.push(path) });
  return paths.flatMap((path) => MUTATORS.flatMap((mutator) => mutator(path, source)));
}
