/** Recognises the calls that use the disk, from the text of one file. */
import type { NodePath } from "@babel/traverse";
import type { CallExpression, Node, OptionalCallExpression } from "@babel/types";

export type CallPath = NodePath<CallExpression | OptionalCallExpression>;

export interface FsCall {
  /** The function of `node:fs`, without "Sync". */
  name: string;
  style: "sync" | "promise" | "callback";
  /** It is a method of a `FileHandle`, so no descriptor comes first. */
  onHandle: boolean;
}

const FS_MODULE = /^(node:)?(fs(\/promises)?|graceful-fs|fs-extra)$/;
const FS_VARIABLE = /^_?(fs|fsp|fse|fsPromises)$/;
const FUNCTIONS = new Set(
  `access appendFile chmod chown close copyFile cp exists fchmod fchown fdatasync fstat fsync ftruncate futimes link lstat
  mkdir mkdtemp open read readdir readFile readlink rename rm rmdir stat symlink truncate unlink utimes write writeFile
  writev`.split(/\s+/),
);
const HANDLE_METHODS = new Set(
  "appendFile close datasync read readFile sync truncate write writeFile writev".split(" "),
);
/** `sync`, `flush`, `syncDirectory`, `flush_log`; not `synchronize`. */
const SYNC_NAME = /^_?(f?(data)?sync|flush)(?![a-z])/;
/** For these, one more is a callback, whatever it is called. */
const ARGUMENTS: Readonly<Record<string, number>> = { rename: 2, fsync: 1, fdatasync: 1 };
const MAX_ALIASES = 8;

export const isCall = (path: NodePath): path is CallPath => path.isCallExpression() || path.isOptionalCallExpression();

export function nameOf(node: Node): string | undefined {
  if (node.type === "Identifier") return node.name;
  if (node.type === "StringLiteral") return node.value;
  if (node.type === "PrivateName") return node.id.name;
  const member = node.type === "MemberExpression" || node.type === "OptionalMemberExpression";
  return member && (!node.computed || node.property.type === "StringLiteral") ? nameOf(node.property) : undefined;
}

const namesFs = (node: Node | undefined): boolean => node?.type === "StringLiteral" && FS_MODULE.test(node.value);

/** Whether the expression is an fs module or a part of one, through imports, `require`, variables and `promisify`. */
function isFromFs(path: NodePath, aliases = 0): boolean {
  const part = (key: string): boolean => isFromFs(path.get(key) as NodePath, aliases);
  if (FS_VARIABLE.test(nameOf(path.node) ?? "")) return true;
  if (path.isMemberExpression()) return part("object");
  if (path.isAwaitExpression()) return part("argument");
  if (isCall(path)) {
    const [first] = path.node.arguments;
    return first !== undefined && nameOf(path.node.callee) === "promisify" ? part("arguments.0") : namesFs(first);
  }
  const declared = path.isIdentifier() && aliases < MAX_ALIASES && path.scope.getBinding(path.node.name)?.path;
  if (!declared) return false;
  if (declared.parent.type === "ImportDeclaration") return namesFs(declared.parent.source);
  return (
    declared.isVariableDeclarator() &&
    Boolean(declared.node.init) &&
    isFromFs(declared.get("init") as NodePath, aliases + 1)
  );
}

const unwrapped = (node: Node): Node =>
  (node.type === "CallExpression" && nameOf(node.callee) === "promisify" && node.arguments[0]) || node;

/** The name under which a function was exported, whatever this file calls it. */
function originalName(callee: NodePath): string | undefined {
  const name = nameOf(unwrapped(callee.node));
  const declared = callee.isIdentifier() ? callee.scope.getBinding(callee.node.name)?.path.node : undefined;
  if (declared?.type === "ImportSpecifier") return nameOf(declared.imported);
  if (declared?.type !== "VariableDeclarator") return name;
  const { id, init } = declared;
  if (id.type === "ObjectPattern") {
    const property = id.properties.find((each) => each.type === "ObjectProperty" && nameOf(each.value) === name);
    return property?.type === "ObjectProperty" ? nameOf(property.key) : name;
  }
  return (init && nameOf(unwrapped(init))) ?? name;
}

const hasCallback = ({ node }: CallPath, name: string): boolean => {
  if (name in ARGUMENTS) return node.arguments.length > ARGUMENTS[name]!;
  const last = node.arguments.at(-1);
  return last !== undefined && (/Function/.test(last.type) || /^(cb|callback|done|next)$/.test(nameOf(last) ?? ""));
};

export function fsCallOf(call: CallPath, source: string): FsCall | undefined {
  const callee = call.get("callee") as NodePath;
  const fullName = originalName(callee) ?? "";
  const name = fullName.replace(/Sync$/, "");
  if (name !== fullName) return FUNCTIONS.has(name) ? { name, style: "sync", onHandle: false } : undefined;
  if (FUNCTIONS.has(name) && isFromFs(callee))
    return { name, style: hasCallback(call, name) ? "callback" : "promise", onHandle: false };
  // A handle may come from anywhere. An awaited method of that name, in a file that opens files, is taken for its.
  const mayBeHandle = HANDLE_METHODS.has(name) && !callee.isIdentifier() && call.parentPath.isAwaitExpression();
  return mayBeHandle && /\bopen\b|\bFileHandle\b/.test(source) ? { name, style: "promise", onHandle: true } : undefined;
}

/** An fsync of any kind, or a function whose name says that it makes one. */
export const isSync = (call: CallPath): boolean => SYNC_NAME.test(originalName(call.get("callee") as NodePath) ?? "");
