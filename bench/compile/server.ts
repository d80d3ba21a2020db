// The built server over loopback: CPU a call, latency under load, and large plans.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { CondorClient } from '../../clients/node/index.ts';
import { CompilerService } from '../../src/gen/condor/v1/compiler_pb.ts';
import { batchFor, expectVerdict, median, quantile, race, ratio, table, time } from './measure.ts';
import { type Caller, rawCalls } from './raw-calls.ts';
import { startServer } from './server-process.ts';
import { catalogOf, SHAPES } from './workloads.ts';

const IN_FLIGHT = 16;
const PYTHON_CLIENT = join(import.meta.dirname, '../python/client.py');
const { compile, normalize, lower, ledger, getPlanSchema } = CompilerService.method;
const chain = (size: number) => () => ({ plan: JSON.stringify(SHAPES.chain(size)) });

/** Keeps calls in flight until `count` have ended, and returns how many that made a second. */
async function saturate(caller: Caller, count: number): Promise<number> {
  const calls = Array.from({ length: count }, caller).values();
  const start = performance.now();
  await Promise.all(
    Array.from({ length: IN_FLIGHT }, async () => {
      for (const call of calls) await call();
    }),
  );
  return (count * 1000) / (performance.now() - start);
}

/** Starts calls on a schedule, whether or not earlier ones have ended, and returns their microseconds. */
async function atRate(caller: Caller, perSecond: number, seconds: number): Promise<number[]> {
  const calls = Array.from({ length: perSecond * seconds }, caller);
  const latencies: Promise<number>[] = [];
  const start = performance.now();
  for (const [index, call] of calls.entries()) {
    while (performance.now() < start + (index * 1000) / perSecond) await setTimeout(1);
    const sent = performance.now();
    latencies.push(call().then(() => (performance.now() - sent) * 1000));
  }
  return Promise.all(latencies);
}

async function smallPlans(): Promise<void> {
  const server = await startServer();
  const calls = rawCalls(server);
  const large = catalogOf(79);
  const catalog = JSON.stringify(large);
  const plain = calls.grpc(compile, chain(5));
  const callers: Record<string, Caller> = {
    'gRPC, an empty call (health)': calls.health,
    'gRPC `Compile`': plain,
    [`gRPC \`Compile\`, with 79 tools (${Math.round(catalog.length / 1000)} KB) in the request`]: calls.grpc(
      compile,
      () => ({ ...chain(5)(), catalog }),
    ),
    'gRPC `Normalize`': calls.grpc(normalize, chain(5)),
    'gRPC `Lower`': calls.grpc(lower, chain(5)),
    'gRPC `Ledger`': calls.grpc(ledger, chain(5)),
    'gRPC `GetPlanSchema`': calls.grpc(getPlanSchema, () => ({})),
    'Connect binary `Compile`': calls.binary(compile, chain(5)),
    'Connect JSON `Compile`': calls.json(compile, () => ({ plan: SHAPES.chain(5) })),
    'Connect JSON `Compile`, with 79 tools as an object': calls.json(compile, () => ({
      plan: SHAPES.chain(5),
      catalog: large,
    })),
  };
  const rows = Object.entries(callers).map(([name, caller]) => ({ name, caller, cpu: [] as number[] }));
  await saturate(plain, 20_000);
  for (let round = 0; round < 9; round += 1) {
    for (const { caller, cpu } of rows) {
      const before = await server.usage();
      await saturate(caller, 1500);
      if (round > 1) cpu.push(((await server.usage()).cpu - before.cpu) / 1500);
    }
  }
  const [empty = 0, compiled = 0] = rows.map(({ cpu }) => median(cpu));
  const row = table('Server CPU a call, 5 steps', ['Call', 'CPU', 'of an empty call', 'of gRPC `Compile`']);
  for (const { name, cpu } of rows)
    row(name, time(median(cpu)), ratio(median(cpu), empty), ratio(median(cpu), compiled));

  const peak = await saturate(plain, 20_000);
  const latencies = await atRate(plain, Math.round(peak / 2), 5);
  const [p50, p99] = [median(latencies), quantile(latencies, 0.99)];
  table('gRPC `Compile` at half its peak rate', ['Peak, calls a second', 'Median', 'p99', 'Ratio'])(
    Math.round(peak),
    time(p50),
    time(p99),
    ratio(p99, p50),
  );
  calls.close();
  await server.stop();
}

async function largePlans(): Promise<void> {
  const server = await startServer();
  const calls = rawCalls(server);
  const client = new CondorClient(server.grpc);
  const row = table('`Compile` round trips, on a chain', [
    'Steps',
    'gRPC',
    'With the Node client',
    'With the Python client',
    'Connect JSON',
  ]);
  for (const size of [5, 100, 1000, 10_000]) {
    const decoded = () => {
      const request = chain(size)();
      return async () => expectVerdict(await client.compile(request));
    };
    const times = await race(
      { grpc: calls.grpc(compile, chain(size)), decoded, json: calls.json(compile, chain(size)) },
      batchFor(size),
    );
    const plans = Array.from({ length: 20 * batchFor(size) }, () => chain(size)().plan);
    const python = execFileSync('python', [PYTHON_CLIENT, server.grpc], { input: plans.join('\n'), encoding: 'utf8' });
    row(size, time(times.grpc), time(times.decoded), time(Number(python)), time(times.json));
  }
  client.close();
  calls.close();
  await server.stop();
}

async function memory(): Promise<void> {
  const server = await startServer();
  const calls = rawCalls(server);
  const row = table('A fresh server, sent 10,000 steps', ['Calls in a row', 'Peak resident memory']);
  for (let count = 1; count <= 30; count += 1) {
    await calls.grpc(compile, chain(10_000))()();
    if (count === 1 || count === 30) row(count, `${Math.round((await server.usage()).peak)} MB`);
  }
  calls.close();
  await server.stop();
}

// First, because a child process starts with its parent's peak as its own.
await memory();
await smallPlans();
await largePlans();
