// Times the refusal of each request past a limit, on every transport: `script/node bench/service/limits.ts`.
import { LIMIT_CASES, refusalIn } from '../../test/server/limit-cases.ts';
import { TRANSPORTS } from '../../test/support/transports.ts';
import { startBuiltServer } from './built-server.ts';

const TARGET_MS = 1000;

const server = await startBuiltServer();
const rows: Record<string, Record<string, number>> = {};
for (const { name, bytes, encoding, refusal } of LIMIT_CASES) {
  const row: Record<string, number> = {};
  for (const transport of TRANSPORTS) {
    const body = bytes(transport);
    const start = performance.now();
    const answer = refusalIn(await transport.send(server, 'Ledger', body, { encoding }));
    const milliseconds = Math.round(performance.now() - start);
    row[`${transport.name}, ms`] = milliseconds;
    if (refusal.test(answer) && milliseconds <= TARGET_MS) continue;
    console.error(`${name}, over ${transport.name}, after ${milliseconds} ms: ${answer.slice(0, 200)}`);
    process.exitCode = 1;
  }
  rows[name] = row;
}
console.table(rows);
await server.stop();
