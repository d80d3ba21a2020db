import { buildWorkflow, plainFormatter, reportOf } from '../../src/mastra/index.ts';
import { toReportPage } from '../../src/render/report/report-page.ts';
import { compileSteps } from '../support/plans.ts';

/** Runs the steps on Mastra, and returns the report's page. */
export async function pageOfRun(steps, tools, inputData = {}) {
  const { graph, ledger, repairPrompt } = compileSteps(steps);
  if (!graph) throw new Error(repairPrompt);
  const { workflow } = buildWorkflow(graph, { ledger, tools, roleAgents: { formatter: plainFormatter } });
  const report = reportOf(await (await workflow.createRun()).start({ inputData }));
  return toReportPage(graph, report.ledger, report);
}
