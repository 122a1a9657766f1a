// What a planner may tell the loop to try.
import { isText, listOf, oneOf, type Shape } from "./shapes";

/** Each family, with its meaning. That is the offline planner's advice too. */
export const FAMILY_ADVICE = {
  vectorize: "Handle several walkers in each instruction, with the vector engines.",
  schedule: "Fill the empty slots of bundles with independent work.",
  memory: "Keep values in scratch, and drop loads and stores.",
  arithmetic: "Compute the hash and the next index in fewer operations.",
  control: "Replace selects and jumps with arithmetic.",
} as const;

export type Family = keyof typeof FAMILY_ADVICE;
export const FAMILIES = Object.keys(FAMILY_ADVICE) as Family[];
export const MODIFIERS = ["unroll", "pipeline", "hoist", "specialize"] as const;

export interface Directive {
  family: Family;
  modifiers: (typeof MODIFIERS)[number][];
  /** The change to make. */
  advice: string;
}

export function directiveShape(families: readonly Family[]): Shape {
  return { family: oneOf(families), modifiers: listOf(oneOf(MODIFIERS)), advice: isText };
}
