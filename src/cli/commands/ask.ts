import { defineCommand } from '../command.ts';
import { PLANNING_MODEL_OPTIONS, REQUEST_DETAILS } from '../planning/options.ts';
import { EXIT_DETAILS, loadWithMastra } from '../running/options.ts';
import { command as run } from './run.ts';

const { input: _, ...RUN_OPTIONS } = run.options;

export const command = defineCommand({
  operands: ['REQUEST'],
  options: { ...RUN_OPTIONS, ...PLANNING_MODEL_OPTIONS },
  details: [REQUEST_DETAILS, 'The plan is shown, and then runs as under "condor run".', EXIT_DETAILS].join('\n'),
  async run(options, [message = '']): Promise<number> {
    const { planAndRun } = await loadWithMastra(() => import('../planning/plan-and-run.ts'));
    return planAndRun(message, options);
  },
});
