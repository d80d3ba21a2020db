// The built command from cold, beside a Node that does nothing.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { median, ratio, table, time } from './measure.ts';
import { CONDOR, startServer } from './server-process.ts';

const example = (name: string): string => join(import.meta.dirname, '../../examples/refund', name);

function timeRun(...args: string[]): number {
  const start = performance.now();
  execFileSync(process.execPath, args);
  return (performance.now() - start) * 1000;
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

async function timeUntilHealthy(): Promise<number> {
  const http = `127.0.0.1:${await freePort()}`;
  const start = performance.now();
  const child = spawn(process.execPath, [CONDOR, 'serve', '--grpc', '127.0.0.1:0', '--http', http], {
    stdio: 'ignore',
  });
  while (!(await fetch(`http://${http}/healthz`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null) throw new Error('The server did not start.');
    await setTimeout(5);
  }
  const elapsed = (performance.now() - start) * 1000;
  child.kill();
  await once(child, 'exit');
  return elapsed;
}

const rounds = [];
for (let round = 0; round < 15; round += 1) {
  const compile = timeRun(CONDOR, 'compile', example('plan.json'), '--catalog', example('catalog.json'));
  rounds.push({ node: timeRun('-e', '0'), compile, serve: await timeUntilHealthy() });
}
const server = await startServer();
await setTimeout(2000);
const { rss } = await server.usage();
await server.stop();

const node = median(rounds.map((round) => round.node));
const row = table('From cold', ['Command', 'Time', 'of `node -e 0`']);
row('`node -e 0`', time(node), ratio(node, node));
for (const [key, name] of [
  ['compile', '`condor compile`'],
  ['serve', `\`condor serve\` until healthy (${Math.round(rss)} MB when idle)`],
] as const) {
  const elapsed = median(rounds.map((round) => round[key]));
  row(name, time(elapsed), ratio(elapsed, node));
}
