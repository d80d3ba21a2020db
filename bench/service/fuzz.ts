// The long run of test/fuzz: `script/node bench/service/fuzz.ts [COUNT] [FIRST_SEED]`. To see one failure again, give 1 and its seed.
import { fuzz } from '../../test/fuzz/fuzz.ts';
import { startBuiltServer } from './built-server.ts';

const HANG_MS = 1000;

const [count = 100_000, first = 1] = process.argv.slice(2).map(Number);
const server = await startBuiltServer([], (line) => {
  if (line.includes('unexpected-error')) console.error(line);
});
const { outcomes, failures, slowestMs } = await fuzz(server, first, count);
for (const failure of new Map(failures.map((each) => [`${each.error}`, each])).values()) console.error(failure);
console.table(Object.fromEntries(Object.entries(outcomes).sort()));
console.log(`${count} inputs, ${failures.length} failures. The slowest took ${Math.round(slowestMs)} ms.`);
if ((await server.stop()) !== 0 || failures.length > 0 || slowestMs > HANG_MS) process.exitCode = 1;
