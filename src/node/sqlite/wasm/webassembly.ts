/** The host's `WebAssembly`, of which Node's type declarations say nothing, and C function pointers to JavaScript. */
import type { WasmMemory } from "./heap";

interface WebAssemblyGlobal {
  Module: { new (bytes: Uint8Array): object; imports(module: object): { module: string; name: string }[] };
  Instance: new (module: object, imports: object) => { exports: Record<string, unknown> };
  Memory: new (pages: { initial: number; maximum: number }) => WasmMemory;
}

export const { Module, Instance, Memory } = (globalThis as unknown as { WebAssembly: WebAssemblyGlobal }).WebAssembly;

const HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const [TYPES, IMPORTS, EXPORTS] = [1, 2, 7];
const [FUNCTION_TYPE, I32] = [0x60, 0x7f];
const NAME_F = [1, 0x66];

const section = (id: number, entry: number[]): number[] => [id, entry.length + 1, 1, ...entry];

/** A table takes only WebAssembly functions, so `run` goes through a module that imports it and exports it again. */
export function asWasmFunction(run: (...args: number[]) => unknown, parameters: number, returns: boolean): unknown {
  const type = [FUNCTION_TYPE, parameters, ...new Array<number>(parameters).fill(I32), ...(returns ? [1, I32] : [0])];
  const bytes = [
    ...HEADER,
    ...section(TYPES, type),
    ...section(IMPORTS, [...NAME_F, ...NAME_F, 0, 0]),
    ...section(EXPORTS, [...NAME_F, 0, 0]),
  ];
  return new Instance(new Module(new Uint8Array(bytes)), { f: { f: run } }).exports.f;
}
