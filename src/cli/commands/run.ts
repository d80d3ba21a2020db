import { defineCommand } from '../command.ts';
import { HOST_OPTIONS, PLAN_DETAILS } from '../plan-input.ts';
import {
  EXIT_DETAILS,
  loadWithMastra,
  MCP_OPTION,
  MODEL_OPTIONS,
  REPORT_OPTION,
  STORE_OPTION,
} from '../running/options.ts';

const OPTIONS = {
  ...MCP_OPTION,
  ...MODEL_OPTIONS,
  input: { value: 'JSON|FILE', help: 'What the plan reads as {{input.name}}' },
  ...HOST_OPTIONS,
  catalog: { value: 'FILE', help: "Describes the servers' tools, in place of what they say of themselves" },
  ...STORE_OPTION,
  ...REPORT_OPTION,
} as const;

export const command = defineCommand({
  operands: ['[PLAN]'],
  options: OPTIONS,
  details: [
    PLAN_DETAILS,
    'Approvals are asked at the terminal. Without one the run suspends, and "condor resume" goes on with it.',
    EXIT_DETAILS,
  ].join('\n'),
  async run(options, [path]): Promise<number> {
    const { runPlan } = await loadWithMastra(() => import('../running/run-plan.ts'));
    return runPlan(path, options);
  },
});
