/** A line of the metrics log, as it is stored. Fields may be added; none is ever renamed or removed. */
import type { Mode, Status } from "./result";

export interface Figures {
  duration_ms: number;
  runs: number;
  commands: number;
  faults: number;
  failures: number;
  /** Simulated times. Null if nothing had to recover. */
  recovery: { count: number; mean_ms: number; max_ms: number } | null;
}

export interface Metrics extends Figures {
  format: 1;
  /** When the campaign began, in ISO 8601. */
  time: string;
  seed: number;
  commit: string | null;
  mode: Mode | null;
  patch: string | null;
  interrupted: boolean;
  tests: (Figures & { test: string; file: string; status: Status })[];
}
