import { expect, test } from 'vitest';
import { DedupeGate } from '../../src/planner/dedupe-gate.ts';

test('the gate holds the latest 10,000 runs at most', async () => {
  const gate = new DedupeGate(() => 0);
  const joins = (key) => gate.during(async (admit) => admit(String(key), async () => key).joined);
  for (let key = 0; key <= 10_000; key += 1) await joins(key);
  expect([await joins(10_000), await joins(1), await joins(0)]).toEqual([true, true, false]);
});
