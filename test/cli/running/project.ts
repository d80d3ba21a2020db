import { join } from 'node:path';
import { condor, ROOT, scratchFolder } from '../../support/condor.ts';

export const EXAMPLE = [join(ROOT, 'examples/refund/plan.json'), '--mcp', join(ROOT, 'examples/refund/mcp.json')];
export const TEST_SERVER = { command: process.execPath, args: [join(ROOT, 'test/support/mcp-server.ts')] };
export const RUN = ['run', 'plan.json', '--mcp', 'mcp.json'];

export const call = (id, toolId, args = {}, more = {}) => ({ id, kind: 'tool-call', toolId, args, ...more });

/** A folder with a plan of these steps, an MCP file, and further JSON files. */
export function project(steps, mcpServers = { test: TEST_SERVER }, more = {}) {
  const files = { 'plan.json': { userMessage: 'Do it', steps }, 'mcp.json': { mcpServers }, ...more };
  const cwd = scratchFolder(
    Object.fromEntries(Object.entries(files).map(([name, value]) => [name, JSON.stringify(value)])),
  );
  const text = (args, env = {}) => condor(args, { cwd, env });
  async function json(args, env = {}) {
    const { code, stdout, stderr } = await text([...args, '--json'], env);
    if (!stdout) throw new Error(stderr);
    return { code, report: JSON.parse(stdout) };
  }
  return { cwd, text, json };
}

export function statuses({ steps }) {
  return Object.fromEntries(
    steps.filter(({ stepId }) => !stepId.startsWith('__')).map((step) => [step.stepId, step.status]),
  );
}
