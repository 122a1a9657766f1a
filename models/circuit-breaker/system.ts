// A breaker with its default settings, between callers and a service that answers when it is told to.
import { setTimeout } from "node:timers/promises";
import { CircuitBreaker } from "../../src/systems/circuit-breaker";

export interface Report {
  state: string;
  /** All that the service, the callers and the log have heard since the last report, in order. */
  events: string[];
}

interface Request {
  id: number;
  /** If set, the service answers at once. */
  succeeds: boolean | undefined;
}

function answer(succeeds: boolean): string {
  if (succeeds) return "ok";
  throw Object.assign(new Error("down"), { code: "EDOWN" });
}

export class System {
  private calls = 0;
  private readonly events: string[] = [];
  private readonly requests = new Map<number, (succeeds: boolean) => void>();
  private readonly breaker = new CircuitBreaker<Request, string>(
    ({ id, succeeds }, signal) => {
      this.events.push(`#${id} sent`);
      signal.addEventListener("abort", () => this.events.push(`#${id} aborted`));
      if (succeeds !== undefined) return answer(succeeds);
      return new Promise<boolean>((resolve) => this.requests.set(id, resolve)).then(answer);
    },
    {
      fallback: (error) => `fallback, ${(error as { code: string }).code}`,
      // The new state, without the words for its reason.
      log: (message) => this.events.push(message.split(":")[0]!),
    },
  );

  start(succeeds?: boolean): void {
    const id = ++this.calls;
    void this.breaker.call({ id, succeeds }).then((result) => this.events.push(`#${id} ${result}`));
  }

  settle(id: number, succeeds: boolean): void {
    this.requests.get(id)?.(succeeds);
  }

  /** Timers that a pause left overdue fire first, and all that `act` sets off has ended before the report. */
  async after(act: () => void): Promise<Report> {
    await setTimeout(1);
    act();
    // A tick queued from a microtask runs once every microtask has, and before any timer.
    await new Promise((resolve) => process.nextTick(resolve));
    return { state: this.breaker.state, events: this.events.splice(0) };
  }
}
