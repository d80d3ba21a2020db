import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { condor, ROOT, scratchFolder } from '../support/condor.ts';
import { call, FINAL, LOOKUP, MESSAGE, MISSPELT, reply, scriptModel, textOf } from './shop.ts';

vi.setConfig({ testTimeout: 120_000 });

const CATALOG = ['--catalog', join(ROOT, 'examples/refund/catalog.json')];
const MCP = ['--mcp', join(ROOT, 'examples/refund/mcp.json')];

async function withModel(script) {
  const { url, requests } = await scriptModel(script);
  const cwd = scratchFolder();
  return { requests, cwd, run: (...args) => condor([...args, '--model', 'scripted', '--model-url', url], { cwd }) };
}

test('plan prints the normalized plan and nothing else', async () => {
  const { run } = await withModel([MISSPELT, LOOKUP]);
  const { code, stdout, stderr } = await run('plan', MESSAGE, ...CATALOG);
  expect([code, stderr]).toEqual([0, '']);
  expect(JSON.parse(stdout)).toMatchObject({
    userMessage: MESSAGE,
    steps: [{ args: { id: 1042 } }, { kind: 'final' }],
  });
});

test.each([
  [MISSPELT, /error\[unknown-tool\] <reply>:1:.*no sound plan in 3 attempts/s],
  [
    { error: { status: 401, message: 'Wrong\u001b key' } },
    /^condor: The model gave no plan. HTTP 401: Wrong\\u001b key\n$/,
  ],
])('plan says why there is none', async (scripted, said) => {
  const { run } = await withModel(() => scripted);
  expect(await run('plan', MESSAGE, ...CATALOG)).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(said) });
});

test('plan needs a model', async () => {
  const { code, stderr } = await condor(['plan', MESSAGE]);
  expect([code, stderr]).toEqual([2, 'condor: Planning needs a model. Name one with --model.\n']);
});

test('ask shows the plan, and runs it on an MCP server', async () => {
  const { run, requests } = await withModel([LOOKUP, 'It arrived damaged.']);
  const { code, stdout, stderr } = await run('ask', MESSAGE, ...MCP);
  expect([code, stdout]).toEqual([0, 'It arrived damaged.\n']);
  expect(stderr).toMatch(/^STEP +DOES\norder +call orders.get \{"id":1042\}\nanswer +answer\n/);
  expect(textOf(requests[1], 'user')).toContain('"damaged":true');
});

test('ask leaves a gated call for resume', async () => {
  const { run, cwd } = await withModel([reply(call('refund', 'payments.refund', { cents: 500 }), FINAL), 'Refunded.']);
  const { code, stdout } = await run('ask', 'Refund 500 cents', ...MCP, '--json');
  const { runId, questions } = JSON.parse(stdout);
  expect([code, questions[0].args]).toEqual([3, { cents: 500 }]);
  const resumed = await condor(['resume', runId, '--approve', questions[0].id], { cwd });
  expect(resumed).toMatchObject({ code: 0, stdout: 'Refunded.\n' });
});
