// What the breaker must do. The model knows each moment only as an interval, so near a deadline it allows both sides.
import type { ModelContext } from "powercut";
import type { Report } from "./system";

export const TIMEOUT_MS = 10_000;
export const COOL_DOWN_MS = 30_000;
/** Sums of fractions of a millisecond are not exact. */
const ROUNDING_MS = 0.01;

type Interval = ModelContext["time"];

interface Request {
  id: number;
  sent: Interval;
  timedOut: boolean;
  /** The state has changed since it was sent. */
  late: boolean;
}

export interface Circuit {
  state: "closed" | "open" | "half-open";
  changed: Interval;
  failures: number;
  calls: number;
  /** Those that the service has not answered, oldest first. */
  requests: Request[];
}

export const fresh = (): Circuit => ({
  state: "closed",
  changed: { earliest: 0, latest: 0 },
  failures: 0,
  calls: 0,
  requests: [],
});

class Prediction {
  readonly events: string[] = [];

  constructor(
    private readonly circuit: Circuit,
    private readonly context: ModelContext,
  ) {}

  /** Timeouts strike between commands, oldest first. A pause can make one late, but nothing makes one early. */
  timeOut(): void {
    for (const request of this.circuit.requests.filter(({ timedOut }) => !timedOut)) {
      if (!this.hasPassed(TIMEOUT_MS, request.sent)) return;
      request.timedOut = true;
      this.events.push(`#${request.id} aborted`);
      this.count(request, false, { earliest: request.sent.earliest + TIMEOUT_MS, latest: this.context.time.latest });
      this.events.push(`#${request.id} fallback, ETIMEDOUT`);
    }
  }

  start(): number {
    const { circuit, context } = this;
    const id = ++circuit.calls;
    const probes = circuit.state === "open" && this.hasPassed(COOL_DOWN_MS, circuit.changed);
    if (probes) this.change("half-open", context.time);
    if (probes || circuit.state === "closed") {
      circuit.requests.push({ id, sent: context.time, timedOut: false, late: false });
      this.events.push(`#${id} sent`);
    } else this.events.push(`#${id} fallback, ECIRCUITOPEN`);
    return id;
  }

  settle(id: number, succeeds: boolean): void {
    const { circuit } = this;
    const request = circuit.requests.find((each) => each.id === id);
    circuit.requests = circuit.requests.filter((each) => each !== request);
    if (!request || request.timedOut) return;
    this.count(request, succeeds, this.context.time);
    this.events.push(succeeds ? `#${id} ok` : `#${id} fallback, EDOWN`);
  }

  private hasPassed(ms: number, since: Interval): boolean {
    const { time, choose } = this.context;
    if (time.earliest - since.latest > ms + ROUNDING_MS) return true;
    if (time.latest - since.earliest < ms - ROUNDING_MS) return false;
    return choose([false, true]);
  }

  private count({ late }: Request, succeeds: boolean, at: Interval): void {
    const { circuit } = this;
    if (late) return;
    circuit.failures = succeeds ? 0 : circuit.failures + 1;
    if (circuit.state === "half-open") this.change(succeeds ? "closed" : "open", at);
    else if (circuit.failures === 3) this.change("open", at);
  }

  private change(state: Circuit["state"], changed: Interval): void {
    Object.assign(this.circuit, { state, changed });
    for (const request of this.circuit.requests) request.late = true;
    this.events.push(`circuit ${state}`);
  }
}

/** The report after the timeouts that are due, and then `act`. */
export function expected(circuit: Circuit, context: ModelContext, act: (will: Prediction) => void): Report {
  const prediction = new Prediction(circuit, context);
  prediction.timeOut();
  act(prediction);
  return { state: circuit.state, events: prediction.events };
}
