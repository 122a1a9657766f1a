/** The rule for the name of an operating system, in a spec or a saved file. */
import { must } from "../schema/rules";
import type { Rule } from "../schema/rules";
import { OS_NAMES } from "../sim/os";

const QUOTED = OS_NAMES.map((name) => `"${name}"`);

export const OS_CHOICES = `${OS_NAMES.slice(0, -1).join(", ")} or ${OS_NAMES.at(-1)}`;

export const osName: Rule = must(
  (value) => OS_NAMES.some((name) => name === value),
  `${QUOTED.slice(0, -1).join(", ")} or ${QUOTED.at(-1)}`,
);
