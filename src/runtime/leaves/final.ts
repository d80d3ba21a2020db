import { toText } from '../../expression/evaluate.ts';
import type { Json } from '../../expression/json.ts';
import type { Final } from '../../gen/condor/v1/graph_pb.ts';
import { present } from '../program.ts';
import { sourcesOf } from '../prompt.ts';
import type { Step } from '../step.ts';
import { runAgentCall } from './agent-call.ts';

export function runFinal(step: Step, { prompt, collapsedInto }: Final): Json | Promise<Json> {
  const { run, scope, node } = step;
  const source = scope.find(collapsedInto);
  if (source?.status === 'succeeded') return toText(source.output ?? '');
  if (!run.host.format) return runAgentCall(step, { prompt, toolIds: [] });
  return run.host.format(sourcesOf(run.program.graph, present(prompt, node.id), scope));
}
