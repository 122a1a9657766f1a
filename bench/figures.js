/** The upper one, of an even number. */
exports.median = (values) => values.toSorted((a, b) => (a === b ? 0 : a - b))[values.length >> 1];

/** As Markdown. The first row is the head. */
exports.printTable = (rows) => {
  const widths = rows[0].map((_, column) => Math.max(3, ...rows.map((row) => String(row[column]).length)));
  const line = (cells) => `| ${cells.map((cell, column) => String(cell).padEnd(widths[column])).join(" | ")} |`;
  console.log([rows[0], widths.map((width) => "-".repeat(width)), ...rows.slice(1)].map(line).join("\n"));
};
