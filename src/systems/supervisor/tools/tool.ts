// What a file in an extension's tools/ exports, and what the rest of the supervisor knows of it.
import type { Table } from "../files";

export interface ToolDescription {
  /** 1 to 64 letters, digits, "_" or "-", and unique among all enabled extensions. */
  name: string;
  description: string;
  /** A JSON Schema of the type "object": 2020-12, or draft-07 if its `$schema` says so. */
  inputSchema: Table;
}

export interface Tool<Input = Table> extends ToolDescription {
  /** Gets valid input, and finds the keys in `process.env`. A result that is no string is given as JSON. */
  run(input: Input, context: { root: string }): unknown;
}

/** Whatever goes wrong with a call is a result too, since a model can act on it. */
export interface ToolResult {
  text: string;
  isError: boolean;
}

/** To describe the file's tools, or with `call` to run one. */
export interface Job {
  file: string;
  call?: { name: string; input: unknown; root: string };
}

export interface FileContents {
  tools: ToolDescription[];
  faults: string[];
}
