/** Makes a fresh input, untimed, and returns the work to time. */
export type Contender = () => () => unknown;

export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))] ?? Number.NaN;
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

/**
 * The median microseconds of each contender. They take turns, so that all meet the same machine; a turn is a batch
 * of calls, so that each pays for its own garbage. The first third of the time is warm-up.
 */
export async function race<Name extends string>(
  contenders: Record<Name, Contender>,
  batch: number,
  seconds = 3,
): Promise<Record<Name, number>> {
  const runners = Object.entries<Contender>(contenders).map(([name, prepare]) => ({
    name,
    prepare,
    times: [] as number[],
  }));
  const start = performance.now();
  for (let counted = 0; counted < 7 || performance.now() - start < seconds * 1000; ) {
    const isWarm = performance.now() - start > (seconds * 1000) / 3;
    for (const { prepare, times } of runners) {
      const calls = Array.from({ length: batch }, prepare);
      const begin = performance.now();
      for (const call of calls) {
        const result = call();
        if (result instanceof Promise) await result;
      }
      if (isWarm) times.push(((performance.now() - begin) * 1000) / batch);
    }
    if (isWarm) counted += 1;
  }
  return Object.fromEntries(runners.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}

export const batchFor = (steps: number): number => Math.ceil(2000 / steps);

export function time(microseconds: number): string {
  const [value, unit] = microseconds < 1000 ? [microseconds, 'µs'] : [microseconds / 1000, 'ms'];
  return `${Number(value.toPrecision(3))} ${unit}`;
}

export const ratio = (a: number, b: number): string => `${(a / b).toFixed(1)}×`;

/** Prints a Markdown table, a row at a time. */
export function table(title: string, columns: readonly string[]): (...cells: (string | number)[]) => void {
  const row = (...cells: readonly (string | number)[]): void => console.log(`| ${cells.join(' | ')} |`);
  console.log(`\n### ${title}\n`);
  row(...columns);
  console.log(`|---|${'--:|'.repeat(columns.length - 1)}`);
  return row;
}

/** A benchmark of a call that failed would measure nothing. */
export function expectVerdict<Response extends { ok?: boolean | undefined; repairPrompt: string }>(
  response: Response,
  ok = true,
): Response {
  if (response.ok !== ok) throw new Error(`The plan was ${ok ? 'refused' : 'accepted'}. ${response.repairPrompt}`);
  return response;
}
