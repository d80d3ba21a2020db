import { expect, test } from 'vitest';
import { Pages } from '../../src/mastra/storage/pages.ts';
import { workflowsOf } from '../../src/mastra/storage/run-store.ts';
import { sharedDatabase } from '../support/small-runs.ts';

const record = (size) => ({ stepId: `s${size}`, output: 'x'.repeat(size) });

test.each([
  ['a first page', [], 1],
  ['its last page', [2000, 2001, 5], 1],
  ['a further page', [2000, 2001, 5], 2002],
])('a sealed journal refuses its old writer %s, also once it is removed', async (_, sizes, next) => {
  const storage = await workflowsOf(sharedDatabase()());
  const old = new Pages(storage, 'run');
  for (const size of sizes) expect(await old.append([record(size)])).toBe(true);

  // The first new owner crashes before it has stored the run.
  await new Pages(storage, 'run').read({ seal: true });
  const taken = new Pages(storage, 'run');
  expect(await taken.read({ seal: true })).toEqual(sizes.map(record));
  await taken.remove();
  expect(await old.append([record(next)])).toBe(false);
  expect(JSON.stringify(await storage.listWorkflowRuns())).not.toContain('xxxxx');
});
