/** The metrics log as small charts, with a point for each campaign. */
import type { Figures, Metrics } from "../../types/metrics";
import { markup } from "../markup";
import type { Markup } from "../markup";
import { addFigures } from "../metrics";
import { counted, showDuration, showNumber } from "../text";
import { table } from "./table";

const MAX_CAMPAIGNS = 100;
const COMMIT_CHARACTERS = 8;
/** The drawing, and the plot inside it, in pixels. */
const [WIDTH, HEIGHT] = [340, 130];
const [LEFT, RIGHT, TOP, BOTTOM] = [74, 332, 10, 108];

interface Point {
  campaign: Metrics;
  figures: Figures;
}

interface Series {
  title: string;
  valueOf(figures: Figures): number | undefined;
  show(value: number): string;
}

const SERIES: readonly Series[] = [
  { title: "Failures", valueOf: ({ failures }) => failures, show: showNumber },
  { title: "Runs", valueOf: ({ runs }) => runs, show: showNumber },
  { title: "Faults", valueOf: ({ faults }) => faults, show: showNumber },
  {
    title: "Runs a second",
    valueOf: ({ runs, duration_ms: ms }) => (runs && ms ? (1000 * runs) / ms : undefined),
    show: showNumber,
  },
  { title: "Mean recovery, simulated", valueOf: ({ recovery }) => recovery?.mean_ms, show: showDuration },
  { title: "Longest recovery, simulated", valueOf: ({ recovery }) => recovery?.max_ms, show: showDuration },
];

export const showTime = (iso: string): string => iso.replace(/T(\d\d:\d\d).*/, " $1");
export const showCommit = (commit: string | null): string => commit?.slice(0, COMMIT_CHARACTERS) ?? "";

function chartOf({ title, valueOf, show }: Series, points: readonly Point[]): Markup | undefined {
  const known = points.flatMap((point, index) => {
    const value = valueOf(point.figures);
    return value === undefined ? [] : [{ ...point, index, value }];
  });
  const latest = known.at(-1);
  if (!latest) return undefined;
  const most = Math.max(...known.map(({ value }) => value)) || 1;
  const x = (index: number): string => (LEFT + ((RIGHT - LEFT) * index) / (points.length - 1)).toFixed(1);
  const y = (value: number): string => (BOTTOM - ((BOTTOM - TOP) * value) / most).toFixed(1);
  const level = (value: number): Markup =>
    markup`<line x1="${LEFT}" x2="${RIGHT}" y1="${y(value)}" y2="${y(value)}"/><text x="${LEFT - 8}" y="${y(value)}" dy="4" text-anchor="end">${show(value)}</text>`;
  const dots = known.map(({ campaign: { time, seed, commit }, figures, index, value }) => {
    const label = `${show(value)} on ${showTime(time)}, seed ${seed} ${showCommit(commit)}`;
    return markup`<circle class="${figures.failures > 0 ? "failed" : "clean"}" cx="${x(index)}" cy="${y(value)}" r="3"><title>${label.trim()}</title></circle>`;
  });
  const [from, to] = [points[0], points.at(-1)].map((point) => showTime(point?.campaign.time ?? ""));
  return markup`<figure><figcaption><span>${title}</span> <b>${show(latest.value)}</b></figcaption>
<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${title}">${level(0)}${level(most)}
<polyline points="${known.map(({ index, value }) => `${x(index)},${y(value)} `)}"/>${dots}
<text x="${LEFT}" y="${HEIGHT - 4}">${from}</text><text x="${RIGHT}" y="${HEIGHT - 4}" text-anchor="end">${to}</text></svg></figure>\n`;
}

/** The last of `history` is this campaign. Of the others, only the figures of its specs count. */
export function trendOf(history: readonly Metrics[]): Markup | undefined {
  const files = new Set(history.at(-1)?.tests.map(({ file }) => file));
  const points = history
    .map((campaign) => ({ campaign, tests: campaign.tests.filter(({ file }) => files.has(file)) }))
    .filter(({ tests }) => tests.length > 0)
    .slice(-MAX_CAMPAIGNS)
    .map(({ campaign, tests }) => ({ campaign, figures: addFigures(tests) }));
  if (points.length < 2) return undefined;
  const rows = points
    .toReversed()
    .map(({ campaign: { time, commit, seed }, figures: { runs, faults, failures } }) => [
      showTime(time),
      showCommit(commit),
      String(seed),
      runs,
      faults,
      failures,
    ]);
  return markup`<section id="trend"><h2>Trend</h2>
<p class="faint">The last ${counted(points.length, "campaign")} of these specs. A red point is one that found a failure.</p>
<div class="charts">${SERIES.map((series) => chartOf(series, points))}</div>
<details><summary>As a table</summary>${table("Campaigns", ["Began (UTC)", "Commit", "Seed", "Runs", "Faults", "Failures"], rows)}</details>
</section>`;
}
