import { markup } from "../markup";
import type { Content, Markup } from "../markup";
import { showNumber } from "../text";

/** A table that scrolls by itself where it is too wide. Columns whose first cell is a number are set right. */
export function table(
  name: string,
  heads: readonly string[],
  rows: readonly (readonly Content[])[],
): Markup | undefined {
  const kind = (column: number): string => (typeof rows[0]?.[column] === "number" ? "number" : "text");
  const cell = (content: Content, column: number): Markup =>
    markup`<td class="${kind(column)}">${typeof content === "number" ? showNumber(content) : content}</td>`;
  return (
    rows[0] &&
    markup`<div class="scroll"><table class="list" aria-label="${name}">
<thead><tr>${heads.map((head, column) => markup`<th scope="col" class="${kind(column)}">${head}</th>`)}</tr></thead>
<tbody>${rows.map((row) => markup`<tr>${row.map(cell)}</tr>\n`)}</tbody></table></div>`
  );
}
