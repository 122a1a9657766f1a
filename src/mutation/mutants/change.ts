import type { NodePath } from "@babel/traverse";
import type { Node } from "@babel/types";
import type { Span } from "../edits";

/** A mutant as a mutator makes it: new text for a node of the syntax tree, or for two. */
export interface Change {
  mutator: string;
  parts: { path: NodePath; text: string }[];
}

export const spanOf = (node: Node): Span => ({ start: node.start!, end: node.end! });

export const replace = (mutator: string, path: NodePath, text: string): Change => ({
  mutator,
  parts: [{ path, text }],
});
