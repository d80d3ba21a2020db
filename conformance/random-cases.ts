import { randomCase } from '../test/support/random-case.ts';

const count = Number(process.argv[2] ?? 100);
for (let seed = 1; seed <= count; seed++) console.log(JSON.stringify(randomCase(seed)));
