const CONTROL_CHARACTERS = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Names and messages come from clusters and commits, and must neither control the terminal nor begin a line. */
export const plainLine = (line: string): string => line.replace(/\r?\n|\t/g, ' ').replace(CONTROL_CHARACTERS, escaped);

export const plainLines = (lines: string[]): string => lines.map((line) => `${plainLine(line)}\n`).join('');

/** JSON escapes only the first 32 control characters, and a terminal obeys others too. */
export const plainJson = (value: unknown): string =>
  `${JSON.stringify(value, null, 2).replace(CONTROL_CHARACTERS, (each) => (each === '\n' ? each : escaped(each)))}\n`;

/** Rows of cells, with their columns aligned. */
export function table(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(plainLine));
  const width = (column: number): number => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  const widths = (cells[0] ?? []).map((_, column) => width(column));
  return cells.map((row) => `  ${row.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join('  ')}`.trimEnd());
}
