/**
 * Tells the wording of messages from behaviour, by following a string through the syntax tree of its file.
 *
 * A string is message text only if every use of it ends in an error's message, a log line or usage text. It is followed
 * through templates, `+`, the branches of a condition, joined lists, constants, and the parameters and results of the
 * file's own functions, and into the functions and classes that it imports from a file nearby. Any other use, and any
 * that cannot be followed, makes it behaviour.
 */
import type { NodePath } from "@babel/traverse";
import type { Node } from "@babel/types";
import type { Category } from "../result";
import type { Change } from "./change";
import type { Imports } from "./imports";

const BUILTIN_ERROR = /^(Eval|Range|Reference|Syntax|Type|URI)?Error$/;
const ERROR_CLASS = /(Error|Exception)$/;
/** Not standard output, which other programs parse, nor `log()` or `log.write()`, which may append to a data file. */
const LOG_CALL =
  /^(console\.(error|warn|debug)|process\.(stderr\.write|emitWarning)|(.*\.)?log(ger)?\.(trace|debug|info|warn|error|fatal))$/;
const PRINT_CALL = /^(console\.(log|info)|process\.stdout\.write)$/;
const USAGE_NAME = /^(usage|help)(_?(text|message))?$/i;
const USAGE_TEXT = /^\s*usage: /i;
/** Such as `ENOENT`, `not_found` or `lock.held`. Callers compare these, even when they come as a message. */
const CODE = /^([A-Z][A-Z\d]+|\w+([-_.:/]\w+)+)$/;
const TWO_WORDS = /[a-z]{2}[,:;.]? +[a-z"'(]/i;
const MAX_STEPS = 24;

/** What is known of a value on its way from the mutated string to where it is used. */
interface Flow {
  /** The fixed text of the string, and of those that it has been joined with. */
  text: string;
  /** Bounds the search in recursive code. */
  steps: number;
  imports: Imports;
}

const child = (path: NodePath, key: string): NodePath => path.get(key) as NodePath;
const children = (path: NodePath, key: string): NodePath[] => path.get(key) as NodePath[];

/** `a.b.c` for such a chain, and otherwise "?". */
function dottedName(node: Node | null | undefined): string {
  if (node?.type === "Identifier") return node.name;
  if (node?.type !== "MemberExpression" && node?.type !== "OptionalMemberExpression") return "?";
  return `${dottedName(node.object)}.${node.computed ? "?" : dottedName(node.property)}`;
}

function fixedText(node: Node | null): string {
  if (node?.type === "StringLiteral") return node.value;
  if (node?.type === "TemplateLiteral") return node.quasis.map(({ value }) => value.raw).join("value");
  return node?.type === "BinaryExpression" ? fixedText(node.left) + fixedText(node.right) : "";
}

/** Every use of a name that is never assigned again. An export is a use, and passes no test. */
function everyUse(name: NodePath, test: (use: NodePath) => boolean): boolean {
  const binding = name.isIdentifier() ? name.scope.getBinding(name.node.name) : undefined;
  return binding !== undefined && binding.constant && binding.referenced && binding.referencePaths.every(test);
}

/** The function or class that a name stands for, if this file or one of its `imports` defines it. */
function definitionOf(name: NodePath, imports: Imports): NodePath | undefined {
  let binding = name.isIdentifier() ? name.scope.getBinding(name.node.name) : undefined;
  if (binding?.path.isImportSpecifier()) {
    binding = imports.get(binding.path.parent)?.scope.getBinding(dottedName(binding.path.node.imported));
    // In `export { a as b }`, the name that is imported is not that of the definition.
    if (!binding?.path.findParent((each) => each.isExportNamedDeclaration())) return undefined;
  }
  if (!binding?.constant) return undefined;
  const value = binding.path.isVariableDeclarator() ? child(binding.path, "init") : binding.path;
  return value.isFunction() || value.isClass() ? value : undefined;
}

function parameterIsMessage(fn: NodePath, index: number, flow: Flow): boolean {
  const parameter = children(fn, "params")[index];
  const name = parameter?.isAssignmentPattern() ? child(parameter, "left") : parameter;
  return name !== undefined && everyUse(name, (use) => isMessage(use, flow));
}

function resultIsMessage(fn: NodePath | null, flow: Flow): boolean {
  if (!fn?.isFunction() || fn.node.async || fn.node.generator) return false;
  const declaration = fn.isFunctionDeclaration() ? fn : fn.parentPath;
  if (!declaration.isFunctionDeclaration() && !declaration.isVariableDeclarator()) return false;
  return everyUse(child(declaration, "id"), (use) => use.key === "callee" && isMessage(use.parentPath!, flow));
}

/** For `new`, `super` or a plain call of `callee`. */
function calleeTakesMessage(callee: NodePath, index: number, flow: Flow): boolean {
  if (flow.steps > MAX_STEPS) return false;
  const own = callee.isSuper() ? callee.findParent((each) => each.isClass()) : definitionOf(callee, flow.imports);
  if (own?.isFunction()) return parameterIsMessage(own, index, flow);
  if (own) {
    const constructor = children(own, "body.body").find((member) => member.isClassMethod({ kind: "constructor" }));
    return constructor && !callee.isSuper()
      ? parameterIsMessage(constructor, index, flow)
      : calleeTakesMessage(child(own, "superClass"), index, { ...flow, steps: flow.steps + 1 });
  }
  const name = dottedName(callee.node);
  if (PRINT_CALL.test(name)) return USAGE_TEXT.test(flow.text);
  if (BUILTIN_ERROR.test(name)) return index === 0 && !CODE.test(flow.text);
  // The parameters of these are not known, and may include a code or a file name. Neither of those is a sentence.
  const makesError = ERROR_CLASS.test(name) && callee.parent.type !== "CallExpression";
  return (makesError || LOG_CALL.test(name)) && TWO_WORDS.test(flow.text);
}

function argumentIsMessage(argument: NodePath, flow: Flow): boolean {
  const call = argument.parentPath!;
  const index = argument.key as number;
  const followsSpread = children(call, "arguments").some((each, at) => at < index && each.isSpreadElement());
  if (followsSpread) return false;
  const callee = child(call, "callee");
  const isSeparator = /\.join$/.test(dottedName(callee.node)) && children(call, "arguments").length === 1;
  return isSeparator ? isMessage(call, flow) : calleeTakesMessage(callee, index, flow);
}

function isMessage(value: NodePath, before: Flow): boolean {
  const own = fixedText(value.node);
  const text = own.includes(before.text) ? own : `${before.text} ${own}`.trim();
  const flow = { ...before, text, steps: before.steps + 1 };
  const { key, listKey, parentPath: parent } = value;
  if (!parent || flow.steps > MAX_STEPS) return false;
  if (listKey === "arguments") return argumentIsMessage(value, flow);
  switch (parent.node.type) {
    case "TemplateLiteral":
      return isMessage(parent, flow);
    case "BinaryExpression":
      return parent.node.operator === "+" && isMessage(parent, flow);
    case "ConditionalExpression":
      return key !== "test" && isMessage(parent, flow);
    case "LogicalExpression":
      return key === "right" && isMessage(parent, flow);
    case "ArrayExpression": {
      const method = parent.parentPath!;
      const isJoined = method.key === "callee" && dottedName(method.node) === "?.join";
      return isJoined && isMessage(method.parentPath!, flow);
    }
    case "VariableDeclarator":
      if (USAGE_NAME.test(dottedName(parent.node.id)) && TWO_WORDS.test(flow.text)) return true;
      return everyUse(child(parent, "id"), (use) => isMessage(use, flow));
    case "ReturnStatement":
      return resultIsMessage(parent.getFunctionParent(), flow);
    case "ArrowFunctionExpression":
      return resultIsMessage(parent, flow);
    default:
      return false;
  }
}

/** Only a change to a string can be message text. One to the condition that chooses a message is behaviour. */
export function categoryOf({ mutator, parts }: Change, imports: Imports): Category {
  const isText =
    mutator === "StringLiteral" && parts.every(({ path }) => isMessage(path, { text: "", steps: 0, imports }));
  return isText ? "message_text" : "behaviour";
}
