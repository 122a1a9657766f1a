// Takes the place of `fetch` during a case. It uses no socket, so no network fault changes which reply meets which call.
export interface Call {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
  redirect: string;
  signal: AbortSignal;
}

/** As much of a `Response` as a client needs. A real one streams its body, which would let timers in between. */
export interface Answer {
  ok: boolean;
  status: number;
  headers: Map<string, string>;
  body: Uint8Array[] | null;
}

export type Canned = Answer | Error | ((call: Call) => Answer | Promise<Answer>);

export function answer(status: number, json?: unknown, retryAfter?: string): Answer {
  const headers = new Map(retryAfter === undefined ? [] : [["retry-after", retryAfter]]);
  return { ok: status < 300, status, headers, body: json === undefined ? null : [Buffer.from(JSON.stringify(json))] };
}

export const job = (fields: object): Answer => answer(200, { id: "resp_1", ...fields });

export function toolCall(directive: unknown): object {
  return { type: "function_call", name: "give_directive", arguments: JSON.stringify(directive) };
}

export const QUEUED = job({ status: "queued" });
export const DIRECTIVE = { family: "memory", modifiers: ["pipeline", "specialize"], advice: "Cache the root." };
export const COMPLETED = job({ status: "completed", output: [toolCall(DIRECTIVE)] });
export const PLAN_LINE = "Plan 1 [memory, pipeline, specialize]: Cache the root.";

export class CannedPlanner {
  readonly calls: Call[] = [];
  replies: Canned[] = [];

  readonly fetch = async (url: string, options: Omit<Call, "url">): Promise<Answer> => {
    const call = { url, ...options };
    const reply = this.replies[this.calls.push(call) - 1] ?? answer(418);
    if (reply instanceof Error) throw reply;
    return typeof reply === "function" ? reply(call) : reply;
  };
}
