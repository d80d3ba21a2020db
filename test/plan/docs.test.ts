import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { read } from './reading.ts';

it('reads the example of docs/reading.md as it says', () => {
  const page = readFileSync(new URL('../../docs/reading.md', import.meta.url), 'utf8');
  const [, reply, plan] = /````text\n(.*?)````.*?```json\n(.*?)```/s.exec(page);
  const { steps, said } = read(reply);
  expect(said).toEqual([]);
  expect({ steps }).toEqual(JSON.parse(plan));
});
