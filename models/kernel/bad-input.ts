// Calls at the edge of what the kernel accepts, each with the code that it must be refused with, or none.
import * as kernel from "../../src/systems/kernel";

const { Machine, buildImage, buildNaiveKernel, runProgram, schedule, walkTree } = kernel;
const shape = (changes: object): kernel.Shape => ({ height: 0, rounds: 1, batch: 1, ...changes });
const wrong = (value: unknown): never => value as never;

export const EDGE_CASES: Record<string, [code: kernel.KernelErrorCode | undefined, call: () => unknown]> = {
  "a program that is no list": ["bad_program", () => runProgram(wrong({ alu: Array(99).fill([1]) }), [])],
  "operations that are no list": ["bad_program", () => schedule(wrong(null))],
  "memory that is no list": ["bad_memory", () => runProgram([], wrong({ length: 0 }))],
  "memory without words": ["bad_memory", () => runProgram([], wrong(new DataView(new ArrayBuffer(4))))],
  "typed memory": [undefined, () => runProgram([], Uint32Array.of(2 ** 32 - 1))],
  "a word of 33 bits": ["bad_memory", () => runProgram([], [0, 2 ** 32])],
  "a negative word": ["bad_memory", () => runProgram([], [], { scratch: [-1] })],
  "a BigInt word": ["bad_memory", () => runProgram([], wrong([1n]))],
  "a fraction in an image": ["bad_memory", () => walkTree([0.5])],
  "an image that is cut short": ["mem_out_of_range", () => walkTree([1, 1, 1, 0, 7, 8, 9, 5, 0])],
  "all of scratch": [undefined, () => runProgram([], [], { scratch: new Uint32Array(1536) })],
  "too much scratch": ["bad_option", () => runProgram([], [], { scratch: new Uint32Array(1537) })],
  "negative steps": ["bad_option", () => new Machine([], []).step(-1)],
  "half a step": ["bad_option", () => runProgram([], [], { maxSteps: 0.5 })],
  "a negative trace": ["bad_option", () => new Machine([], [], { maxTraceWords: -1 })],
  "a pause that is text": ["bad_option", () => new Machine([], [], { pause: wrong("no") })],
  "a Map of debug words": ["bad_option", () => new Machine([], [], { debug: wrong(new Map()) })],
  "a debug table with a fraction": ["bad_option", () => new Machine([], [], { debug: { a: 0, b: 0.5 } })],
  "too high a tree": ["bad_option", () => buildImage(shape({ height: 25 }))],
  "no rounds": ["bad_option", () => buildImage(shape({ rounds: 0 }))],
  "the most rounds": [undefined, () => buildImage(shape({ rounds: 2 ** 32 - 1 }))],
  "rounds that fit no word": ["bad_option", () => buildImage(shape({ rounds: 2 ** 32 }))],
  "no walkers": ["bad_option", () => buildImage(shape({ batch: 0 }))],
  "a kernel of negative height": ["bad_option", () => buildNaiveKernel(shape({ height: -1 }))],
  "more walkers than scratch": ["bad_option", () => buildNaiveKernel(shape({ batch: 1517 }))],
  "too much to unroll": ["bad_option", () => buildNaiveKernel({ ...kernel.STANDARD_SHAPE, rounds: 391 })],
};

/** What may happen to a copy of a checkpoint, and the code that it must then be refused with, or none. */
export const EDITS: Record<string, [code: kernel.KernelErrorCode | undefined, edit: (text: string) => string]> = {
  "saved on Windows": [undefined, (text) => `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`],
  "a changed number": ["bad_checkpoint", (text) => text.replace('"cycles":', '"cycles":1')],
  "a later version": ["bad_checkpoint", (text) => text.replace(" 1 ", " 2 ")],
  "only its header": ["bad_checkpoint", (text) => text.slice(0, text.indexOf("\n"))],
  "written twice": ["bad_checkpoint", (text) => text + text],
};
