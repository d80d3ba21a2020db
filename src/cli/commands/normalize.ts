import { NormalizeResponseSchema } from '../../gen/condor/v1/compiler_pb.ts';
import { normalize } from '../../index.ts';
import { defineCommand } from '../command.ts';
import { HOST_OPTIONS, JSON_OPTION, PLAN_DETAILS, readPlanInput } from '../plan-input.ts';
import { printResponse } from '../print-response.ts';
import { printJson } from '../terminal.ts';

export const command = defineCommand({
  operands: ['[PLAN]'],
  options: { ...HOST_OPTIONS, ...JSON_OPTION },
  details: PLAN_DETAILS,
  async run(options, [path]) {
    const { source, request } = await readPlanInput(path, options);
    return printResponse(NormalizeResponseSchema, normalize(request), {
      options,
      source,
      show: ({ planJson }) => printJson(JSON.parse(planJson)),
    });
  },
});
