const UNITS = [
  { name: "h", ms: 3_600_000 },
  { name: "min", ms: 60_000 },
  { name: "s", ms: 1000 },
] as const;

/** Exact to the millisecond, since one on either side of a lease may be the point: "30 min 1 ms". */
export function showDuration(ms: number): string {
  const parts: string[] = [];
  let rest = Math.round(ms);
  for (const unit of UNITS) {
    if (rest >= unit.ms) parts.push(`${Math.floor(rest / unit.ms)} ${unit.name}`);
    rest %= unit.ms;
  }
  return (rest > 0 || parts.length === 0 ? [...parts, `${rest} ms`] : parts).join(" ");
}

const CLOSE_RATIO = 1.25;

/** Delays with jitter, or up to a deadline, are all different. This leaves fewer than a hundred that are. */
export const isAbout = (ms: number, otherMs: number): boolean =>
  ms < otherMs * CLOSE_RATIO && otherMs < ms * CLOSE_RATIO;
