/** `$((...))`, on integers of 64 bits. */
import type { ArithmeticExpression } from "unbash";
import { SHELL_ERROR_STATUS, ShellExit } from "./state";

const BITS = 64;

function divisor(value: bigint): bigint {
  if (value === 0n) throw new ShellExit(SHELL_ERROR_STATUS, "arithmetic expression: division by zero");
  return value;
}

export const UNARY: Record<string, (value: bigint) => bigint | boolean> = {
  "-": (value) => -value,
  "+": (value) => value,
  "!": (value) => !value,
};

/** The right side is a function, since `&&` and `||` may skip it. */
export const BINARY: Record<string, (left: bigint, right: () => bigint) => bigint | boolean> = {
  "+": (left, right) => left + right(),
  "-": (left, right) => left - right(),
  "*": (left, right) => left * right(),
  "/": (left, right) => left / divisor(right()),
  "%": (left, right) => left % divisor(right()),
  "<": (left, right) => left < right(),
  "<=": (left, right) => left <= right(),
  ">": (left, right) => left > right(),
  ">=": (left, right) => left >= right(),
  "==": (left, right) => left === right(),
  "!=": (left, right) => left !== right(),
  "&&": (left, right) => Boolean(left && right()),
  "||": (left, right) => Boolean(left || right()),
};

/** A number, or a parameter with or without its dollar sign. */
export const OPERAND = /^(?:\d+|\$?[A-Za-z_]\w*|\$[\d#?]|\$\{\w+\})$/;

function toNumber(text: string): bigint {
  const [, sign, digits] = /^\s*([-+]?)(0[0-7]*|[1-9]\d*|)\s*$/.exec(text) ?? [];
  if (digits === undefined) throw new ShellExit(SHELL_ERROR_STATUS, `Illegal number: ${text}`);
  return (sign === "-" ? -1n : 1n) * BigInt(digits.replace(/^0(?=\d)/, "0o"));
}

/** For an expression that syntax.ts has let through. */
export function calculate(node: ArithmeticExpression, valueOf: (name: string) => string): bigint {
  const of = (inner: ArithmeticExpression): bigint => calculate(inner, valueOf);
  const wrap = (value: bigint | boolean | undefined): bigint => BigInt.asIntN(BITS, BigInt(value as bigint));
  switch (node.type) {
    case "ArithmeticUnary":
      return wrap(UNARY[node.operator]?.(of(node.operand)));
    case "ArithmeticBinary":
      return wrap(BINARY[node.operator]?.(of(node.left), () => of(node.right)));
    case "ArithmeticGroup":
      return of(node.expression);
    default: {
      const { value } = node as { value: string };
      return toNumber(/^\d/.test(value) ? value : valueOf(value.replace(/[${}]/g, "")));
    }
  }
}
