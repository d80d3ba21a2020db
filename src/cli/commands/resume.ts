import { defineCommand } from '../command.ts';
import { EXIT_DETAILS, loadWithMastra, REPORT_OPTION, STORE_OPTION } from '../running/options.ts';

const OPTIONS = {
  list: { help: 'Show the unfinished runs and their questions, and run nothing' },
  approve: { value: 'QUESTION', multiple: true, help: 'Approve a call or an approval step' },
  deny: { value: 'QUESTION', multiple: true, help: 'Deny one, or decline to clarify' },
  amend: { value: 'QUESTION=JSON', multiple: true, help: "Answer a tool's question with further arguments" },
  repeat: { value: 'QUESTION', multiple: true, help: 'Make again a call that may have taken effect' },
  done: { value: 'QUESTION[=JSON]', multiple: true, help: 'Take such a call as made, with this result' },
  fail: { value: 'QUESTION', multiple: true, help: 'Take such a call as failed' },
  comment: { value: 'TEXT', help: 'Goes with each answer' },
  cancel: { help: 'End the run for good' },
  mcp: { value: 'FILE', help: "The run's MCP file, if it has moved" },
  ...STORE_OPTION,
  ...REPORT_OPTION,
} as const;

export const command = defineCommand({
  operands: ['[RUN]'],
  options: OPTIONS,
  details: [
    'RUN is the id that "condor run" printed. It can be left out if one run is unfinished and no answer is given.',
    'Questions that no option answers are asked at the terminal, or else listed.',
    EXIT_DETAILS,
  ].join('\n'),
  async run(options, [runId]): Promise<number> {
    const { resumeRun } = await loadWithMastra(() => import('../running/resume-run.ts'));
    return resumeRun(runId, options);
  },
});
