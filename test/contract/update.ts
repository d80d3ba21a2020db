// Rewrites each fixture's expected outcome from its request: `npm run update-contract`.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FIXTURES, outcomeInLibrary, readFixtures } from './library.ts';

for (const { name, fixture } of readFixtures()) {
  const { description, method, request } = fixture;
  const updated = { description, method, request, ...outcomeInLibrary(fixture) };
  writeFileSync(join(FIXTURES, name), `${JSON.stringify(updated, null, 2)}\n`);
}
