import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { condor, ROOT, scratchFolder } from '../support/condor.ts';
import { agent, call, catalog, parallel } from '../support/plans.ts';
import { EVERY_KIND, grid, ODD_STEPS, PRICED } from './sample-plans.ts';

const REFUND = ['examples/refund/plan.json', '--catalog', 'examples/refund/catalog.json'];

function explain(steps, args = [], context = {}) {
  const cwd = scratchFolder({ 'catalog.json': JSON.stringify(catalog), 'context.json': JSON.stringify(context) });
  const input = JSON.stringify({ userMessage: 'Do it.', steps });
  return condor(['explain', '--catalog', 'catalog.json', '--context', 'context.json', ...args], { cwd, input });
}

test("the README's picture is what the command draws", async () => {
  const { stdout } = await condor(['explain', ...REFUND, '--format', 'svg']);
  const advice = `Run: script/condor explain ${REFUND.join(' ')} --format svg > docs/refund.svg`;
  expect(readFileSync(join(ROOT, 'docs/refund.svg'), 'utf8'), advice).toBe(stdout);
});

test('the text has levels, edges, approvals with their reasons, and the cost', async () => {
  const { code, stdout } = await explain(EVERY_KIND, [], PRICED);
  expect(code).toBe(0);
  for (const part of [
    /Level 3\n +upgrade +call read\n +only if vip is true\n +offer +call read\n +only if vip is false\n +\(cost gate\)/,
    /needs any of upgrade, offer/,
    /\| Level 5\.2\n.*poll +loop at most 3 times\n.*until poll\.number == 2\n.*waits for price/,
    /user = "\{\{profile\.id\}\}"/,
    /Needs approval\n +confirm +the plan asks "Go on\?"\n +purge +destroy is destructive\n/,
    /14 steps in 9 levels\. Cost: [\d.]+ to [\d.]+ cents, under a ceiling of 500\./,
  ]) {
    expect(stdout).toMatch(part);
  }
});

test('the other reasons for approval are told apart', async () => {
  const steps = [call('a', [], { toolId: 'costly-gated' }), call('b', [], { toolId: 'write' })];
  const { stdout } = await explain(steps, [], { medicalMode: true });
  expect(stdout).toContain(
    'a  costly-gated is marked as needing approval\n  b  write is not a read, and medical mode is on',
  );
});

test('what was repaired, dissolved or collapsed is told once', async () => {
  const steps = [parallel('group', [call('a')]), agent('b', [], { prompt: 'Sum up {{a}}.' })];
  const { stdout, stderr } = await explain(steps);
  expect(stdout).toMatch(/Repaired\n +b +.*"a"/);
  expect(stdout).toMatch(/group +Dissolved\./);
  expect(stdout).toMatch(/__final +Collapsed into b\./);
  expect(stderr).toBe('');
  expect((await explain(steps, ['--format', 'mermaid'])).stderr).toContain('repair[');
});

test.each(['text', 'mermaid', 'svg'])('no control character of a plan reaches the %s', async (format) => {
  const { code, stdout, stderr } = await explain(ODD_STEPS, ['--format', format]);
  expect(code).toBe(0);
  expect(stdout).toContain('u202efed');
  expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  expect(stdout).not.toMatch(/^break/m);
});

test('a faulty plan gets its errors and no picture', async () => {
  const result = await explain([call('a', ['b'])], ['--format', 'svg']);
  expect(result).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining('error[unknown-dep]') });
});

test('an unknown format is a wrong call', async () => {
  expect(await explain([], ['--format', 'mermiad'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"mermaid"?'),
  });
  expect(await explain([], ['--format', 'dot'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('text, mermaid, svg'),
  });
});

test('the largest plan is explained as text, and is said to be too large for a picture', async () => {
  const steps = grid(9999, 1);
  expect((await explain(steps)).stdout).toContain('10000 steps in 10000 levels');
  const refusal = expect.stringContaining('too large to draw: it has 9999 steps, and a picture takes 1000');
  expect(await explain(steps, ['--format', 'svg'])).toEqual({ code: 1, stdout: '', stderr: refusal });
  expect(await explain(steps, ['--format', 'mermaid'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('maxEdges'),
  });
});
