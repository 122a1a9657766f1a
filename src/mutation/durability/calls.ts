/** Durability mutants that change one call. */
import type { NodePath } from "@babel/traverse";
import type { Node } from "@babel/types";
import { replace } from "../mutants/change";
import type { Change } from "../mutants/change";
import { fsCallOf, isCall, isSync } from "./fs-calls";
import type { CallPath, FsCall } from "./fs-calls";

const TEMPORARY = /te?mp|stag(ed|ing)|partial|scratch|\.new\b/i;
const CREATES = ["writeFile", "open", "copyFile"];

const textOf = (node: Node, source: string): string => source.slice(node.start!, node.end!);
const argumentsOf = ({ node }: CallPath, source: string): string[] =>
  node.arguments.map((each) => textOf(each, source));

function isUnused({ parentPath }: NodePath): boolean {
  return parentPath!.isExpressionStatement() || (parentPath!.isAwaitExpression() && isUnused(parentPath!));
}

export function dropSync(call: CallPath, source: string): Change[] {
  if (!isSync(call)) return [];
  const fs = fsCallOf(call, source);
  const callback = fs?.style === "callback" && argumentsOf(call, source).at(-1);
  if (callback) return [replace("DropSync", call, `process.nextTick(${callback}, null)`)];
  if (isUnused(call) || fs?.style === "sync") return [replace("DropSync", call, "undefined")];
  return fs || /\.(data)?sync$/.test(textOf(call.node.callee, source))
    ? [replace("DropSync", call, "Promise.resolve()")]
    : [];
}

/** Its name says so, or the same function has just created it. */
function isTemporary(rename: CallPath, from: string, source: string): boolean {
  let created = false;
  rename.getFunctionParent()?.traverse({
    enter(path) {
      if (!isCall(path) || path.node.start! >= rename.node.start!) return;
      created ||= CREATES.includes(fsCallOf(path, source)?.name ?? "") && argumentsOf(path, source).includes(from);
    },
  });
  return created || TEMPORARY.test(from);
}

/** The target is overwritten with what the temporary file holds, and synced. Only atomicity is lost. */
export function writeInPlace(call: CallPath, { name, style }: FsCall, source: string): Change[] {
  const [from, to, callback] = argumentsOf(call, source);
  if (name !== "rename" || from === undefined || to === undefined || !isTemporary(call, from, source)) return [];
  const fs = `process.getBuiltinModule("fs")`;
  const overwrite = `fs.writeFileSync(to, fs.readFileSync(from), { flush: true }); fs.unlinkSync(from);`;
  const text = {
    sync: `Reflect.apply((fs, from, to) => { ${overwrite} }, null, [${fs}, ${from}, ${to}])`,
    promise: `Reflect.apply(async (fs, from, to) => { ${overwrite} }, null, [${fs}, ${from}, ${to}])`,
    callback: `${fs}.copyFile(${from}, ${to}, ${callback})`,
  }[style];
  return [replace("WriteInPlace", call, text)];
}

/** Every write seems to have taken all that it was given. */
export function ignoreWriteCount(call: CallPath, { name, style, onHandle }: FsCall, source: string): Change[] {
  if (name !== "write" || (style !== "callback" && isUnused(call))) return [];
  const given = call.node.arguments.slice(onHandle ? 0 : 1, style === "callback" ? -1 : undefined);
  const [data, offset, length] = given.map((node) =>
    /^(Null|Object|Spread)/.test(node.type) ? undefined : textOf(node, source),
  );
  if (data === undefined) return [];
  const isText = given[2]?.type === "StringLiteral" || /^(String|Template)Literal$/.test(given[0]!.type);
  const size = `Buffer.byteLength(${data})`;
  const all = isText ? size : (length ?? (offset === undefined ? size : `${size} - (${offset})`));
  const text = textOf(call.node, source);
  const change = (path: NodePath, replacement: string): Change[] => [replace("IgnoreWriteCount", path, replacement)];
  if (style === "sync") return change(call, `(${text}, ${all})`);
  if (style === "promise") return change(call, `${text}.then((result) => ({ ...result, bytesWritten: ${all} }))`);
  const callback = (call.get("arguments") as NodePath[]).at(-1)!;
  if (callback.isFunction() && callback.node.params.length < 2) return [];
  return change(callback, `(failure, _count, given) => (${textOf(callback.node, source)})(failure, ${all}, given)`);
}
