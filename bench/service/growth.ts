// Shows what ten times the input costs in CPU time and allocation: `script/node bench/service/growth.ts`.
import { GCProfiler, getHeapStatistics } from 'node:v8';
import { toBinary } from '@bufbuild/protobuf';
import { CompileResponseSchema, compile } from '../../src/index.ts';

/** Ten is linear and a hundred quadratic. Caches and the collector make large inputs somewhat dearer. */
const WORST_RATIO = 20;
const ROUNDS = 9;

const range = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));
const tool = (id: string) => ({
  id,
  effect: 'read',
  inputSchema: { type: 'object', properties: { value: { type: 'string' } } },
});
const call = (id: string, more = {}) => ({ id, kind: 'tool-call', toolId: 'read', args: {}, ...more });
const chain = (size: number) =>
  range(size, (index) =>
    call(`s${index}`, { dependsOn: [], args: index === 0 ? {} : { value: `{{s${index - 1}.value}}` } }),
  );
const group = (id: string, size: number) => ({
  id,
  kind: 'parallel',
  steps: range(size, (index) => call(`${id}${index}`)),
});
const branch = (index: number) => ({
  id: `if${index}`,
  kind: 'branch',
  condition: 'input.go == true',
  ifTrue: [call(`yes${index}`)],
  ifFalse: [call(`no${index}`)],
});

interface Input {
  readonly steps: readonly object[];
  readonly userMessage?: string;
  readonly tools?: readonly object[];
}

/** The large size of each shape, how to make it, and whether it is faulty. */
const SHAPES: Record<string, [number, (size: number) => Input, boolean?]> = {
  chain: [9990, (size) => ({ steps: chain(size) })],
  'reversed chain': [9990, (size) => ({ steps: chain(size).reverse() })],
  'two wide groups': [9980, (size) => ({ steps: [group('a', size / 2), group('b', size / 2)] })],
  'chained branches': [9990, (size) => ({ steps: range(size / 3, branch) })],
  'misspelt steps': [
    9990,
    (size) => ({ steps: range(size, (index) => call(`step${index}`, { dependsOn: [`stpe${index}`] })) }),
    true,
  ],
  'misspelt tools': [
    9990,
    (size) => ({
      steps: range(size, (index) => call(`s${index}`, { toolId: `tol${index}` })),
      tools: range(size / 10, (index) => tool(`tool${index}`)),
    }),
    true,
  ],
  userMessage: [
    2 * 2 ** 20,
    (size) => ({
      userMessage: 'A long story. '.repeat(size / 14),
      steps: range(20, (index) => ({ id: `s${index}`, kind: 'agent-call', role: 'summarizer', prompt: 'Sum it up.' })),
    }),
  ],
  catalog: [
    1000,
    (size) => ({
      steps: range(size, (index) => call(`s${index}`, { toolId: `tool${index}` })),
      tools: range(size, (index) => tool(`tool${index}`)),
    }),
  ],
};

let catalogs = 0;

/** From text to response bytes, `times` over, each with a catalog not seen before. */
function measure({ steps, userMessage = 'Go', tools = [tool('read')] }: Input, faulty: boolean, times: number) {
  const plan = JSON.stringify({ userMessage, steps });
  const requests = range(times, () => ({ plan, catalog: JSON.stringify([...tools, tool(`new${catalogs++}`)]) }));
  const profiler = new GCProfiler();
  profiler.start();
  const heap = getHeapStatistics().used_heap_size;
  const cpu = process.cpuUsage();
  for (const request of requests) {
    const response = compile(request);
    if (response.ok === faulty) throw new Error(`Unexpected verdict: ${response.repairPrompt}`);
    toBinary(CompileResponseSchema, response);
  }
  const { user, system } = process.cpuUsage(cpu);
  let allocated = getHeapStatistics().used_heap_size - heap;
  for (const { beforeGC, afterGC } of profiler.stop().statistics) {
    allocated += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
  }
  return { ms: (user + system) / 1000 / times, mb: allocated / 1e6 / times };
}

const median = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
const rounded = (value: number) => Number(value.toFixed(1));

const rows: Record<string, object> = {};
for (const [name, [size, make, faulty = false]] of Object.entries(SHAPES)) {
  const [small, large] = [make(size / 10), make(size)];
  const rounds = range(ROUNDS, () => ({ small: measure(small, faulty, 10), large: measure(large, faulty, 1) }));
  const of = (side: 'small' | 'large', unit: 'ms' | 'mb') => median(rounds.map((round) => round[side][unit]));
  const [time, memory] = [of('large', 'ms') / of('small', 'ms'), of('large', 'mb') / of('small', 'mb')];
  rows[name] = {
    size,
    ms: rounded(of('large', 'ms')),
    'time ratio': rounded(time),
    MB: rounded(of('large', 'mb')),
    'MB ratio': rounded(memory),
  };
  if (Math.max(time, memory) > WORST_RATIO) process.exitCode = 1;
}
console.table(rows);
