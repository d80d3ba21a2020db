import { styleText } from 'node:util';
import { count, printable } from '../diagnostics/wording.ts';

export { count, printable };

/** Prints a result, on standard output. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Prints anything else, on standard error. */
export function printError(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2).replace(/.+/g, printable));
}

/** Styles text for standard error, unless that is no terminal or NO_COLOR is set. */
export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return styleText(style, text, { stream: process.stderr });
}

/** Aligns columns. Every cell is made printable. */
export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const pad = (cell: string, column: number, row: string[]) =>
    column === row.length - 1 ? cell : cell.padEnd(widths[column] ?? 0);
  return cells.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** A reader that has seen enough, as in `condor compile | head`, is no error and leaves the exit code as it is. */
export function ignoreClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') throw error;
    });
  }
}
