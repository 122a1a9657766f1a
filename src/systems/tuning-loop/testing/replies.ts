// What a fake planner answers. A real `Response` streams its body, which fake timers could overtake.
import { DIRECTIVE } from "./stored";

export interface Answer {
  ok: boolean;
  status: number;
  headers: Map<string, string>;
  body: Uint8Array[] | null;
}

export type Reply = Answer | Error | ((signal: AbortSignal) => Answer | Promise<Answer>);

export function answer(status: number, json?: unknown, retryAfter?: string): Answer {
  const headers = new Map(retryAfter === undefined ? [] : [["retry-after", retryAfter]]);
  return { ok: status < 300, status, headers, body: json === undefined ? null : [Buffer.from(JSON.stringify(json))] };
}

export const job = (fields: object) => answer(200, { id: "resp_1", ...fields });

export const toolCall = (directive: unknown) => ({
  type: "function_call",
  name: "give_directive",
  arguments: JSON.stringify(directive),
});

export const QUEUED = job({ status: "queued" });
export const COMPLETED = job({ status: "completed", output: [toolCall(DIRECTIVE)] });

export const silence: Reply = (signal) =>
  new Promise((_resolve, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
