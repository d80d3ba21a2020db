// Makes mixed calls with changing catalogs on loopback, watches memory, and ends with SIGTERM under load:
// `nice script/node bench/service/soak.ts [CALLS]`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CondorClient, type ServiceError, StepStatus, status } from '../../clients/node/index.ts';
import { TRANSPORTS } from '../../test/support/transports.ts';
import { startBuiltServer } from './built-server.ts';

const CALLS = Number(process.argv[2] ?? 1_000_000);
const CALLERS = 32;
const SAMPLES = 10;
/** Of the memory in the last third of the run, over that in the middle third. */
const MOST_GROWTH = 1.15;

const example = (name: string) => readFileSync(join(import.meta.dirname, '../../examples/refund', name), 'utf8');
const [PLAN, FAULTY, CATALOG] = [example('plan.json'), example('faulty-plan.json'), example('catalog.json')];

let accepted = 0;
const server = await startBuiltServer([], (line) => {
  if (line.endsWith('"msg":"call"}') && !line.includes('"code":"unavailable"')) accepted += 1;
});
const client = new CondorClient(server.grpc);
const OVER_HTTP = TRANSPORTS.slice(1);

/** Makes call number `index`, and says whether the answer was the right one. Throws if there was none. */
async function makeCall(index: number): Promise<boolean> {
  const plan = PLAN.replaceAll('1042', `${index}`);
  const catalog = CATALOG.replace('one order', `one order of shop ${Math.floor(index / 20)}`);
  const kind = index % 17;
  const transport = OVER_HTTP[kind];
  if (transport !== undefined) {
    const answer = await transport.call(server, 'Normalize', { plan, catalog: JSON.parse(catalog) });
    if (answer.code === 'unavailable') throw new Error(answer.message);
    return answer.response?.planJson.includes(`"id":${index}}`) === true;
  }
  if (kind === 3) return (await client.lower({ plan })).levels.length === 4;
  if (kind === 4)
    return (
      (await client.ledger({ plan, catalog, results: [{ stepId: 'order', status: StepStatus.FAILED }] })).ok === true
    );
  if (kind === 5) return (await client.compile({ plan: FAULTY, catalog })).ok === false;
  if (kind === 6) return (await client.compile({ plan: plan.slice(0, 20 + (index % 300)), catalog })).ok === false;
  if (kind === 7) return client.compile({ plan, catalog: catalog.slice(1) }).then(() => false, isInvalidArgument);
  return (await client.compile({ plan, catalog })).graph?.userMessage.includes(` ${index} `) === true;
}

function isInvalidArgument(error: ServiceError): boolean {
  if (error.code !== status.INVALID_ARGUMENT) throw error;
  return true;
}

const memory: { calls: number; 'resident MB': number; 'heap MB': number }[] = [];
const megabytes = async (name: string) => Math.round((await server.metric(name)) / 1e6);
let started = 0;
let answered = 0;
let errors = 0;
let stopped: Promise<number> | undefined;

async function caller(): Promise<void> {
  for (;;) {
    const index = ++started;
    if (index <= CALLS && index % Math.floor(CALLS / SAMPLES) === 0) {
      memory.push({
        calls: index,
        'resident MB': await megabytes('process_resident_memory_bytes'),
        'heap MB': await megabytes('nodejs_heap_size_used_bytes'),
      });
      if (memory.length === SAMPLES) stopped = server.stop();
    }
    try {
      if (!(await makeCall(index))) errors += 1;
      answered += 1;
    } catch (error) {
      if (stopped === undefined) throw error;
      return;
    }
  }
}

const start = performance.now();
await Promise.all(Array.from({ length: CALLERS }, caller));
const exitCode = await stopped;
client.close();

const peak = (from: number, to: number) => Math.max(...memory.slice(from, to).map((sample) => sample['resident MB']));
const growth = peak(7, 10) / peak(4, 7);
console.table(memory);
console.log(`${answered} calls in ${Math.round((performance.now() - start) / 1000)} s, with ${errors} wrong answers.`);
console.log(`Resident memory grew ${growth.toFixed(2)} times from the middle of the run to its end.`);
console.log(`SIGTERM lost ${accepted - answered} accepted calls, and the server exited with ${exitCode}.`);
if (errors > 0 || accepted !== answered || exitCode !== 0 || growth > MOST_GROWTH) process.exitCode = 1;
