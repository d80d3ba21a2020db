import { fromJson } from '@bufbuild/protobuf';
import { LedgerRequestSchema, type LedgerResponse, LedgerResponseSchema } from '../../gen/condor/v1/compiler_pb.ts';
import type { StepResult } from '../../gen/condor/v1/ledger_pb.ts';
import { ledger } from '../../index.ts';
import { ledgerCells } from '../../render/ledger-table.ts';
import { defineCommand } from '../command.ts';
import { UsageError } from '../exit.ts';
import { HOST_OPTIONS, JSON_OPTION, PLAN_DETAILS, readPlanInput, readSource } from '../plan-input.ts';
import { printResponse } from '../print-response.ts';
import { print, table } from '../terminal.ts';

const RESULTS_EXAMPLE = '[{"stepId": "order", "status": "STEP_STATUS_SUCCEEDED"}]';

export const command = defineCommand({
  operands: ['[PLAN]'],
  options: {
    ...HOST_OPTIONS,
    results: { value: 'FILE', help: `A run's results, to reconcile: ${RESULTS_EXAMPLE}` },
    ...JSON_OPTION,
  },
  details: PLAN_DETAILS,
  async run(options, [path]) {
    const { source, request } = await readPlanInput(path, options);
    const results = options.results === undefined ? [] : await readResults(options.results);
    return printResponse(LedgerResponseSchema, ledger({ ...request, results }), { options, source, show });
  },
});

async function readResults(path: string): Promise<StepResult[]> {
  const { name, text } = await readSource(path);
  try {
    return fromJson(LedgerRequestSchema, { results: JSON.parse(text) }).results;
  } catch (error) {
    throw new UsageError(`${name} is not a list of results such as ${RESULTS_EXAMPLE}: ${(error as Error).message}`);
  }
}

function show({ ledger }: LedgerResponse): void {
  if (ledger) print(table(ledgerCells(ledger)));
}
