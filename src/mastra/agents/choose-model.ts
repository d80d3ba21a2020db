import type { Agent } from '@mastra/core/agent';
import type { MastraModelConfig } from '@mastra/core/llm';
import type { RequestContext } from '@mastra/core/request-context';
import { CatalogAgent, RoleNotImplementedError } from './bind-role-agents.ts';
import { makeModel } from './models.ts';

export interface ChosenModel {
  /** The graph's id for it; empty if the graph names none. */
  readonly id: string;
  /** Unset where the agent chooses for itself. */
  readonly model?: MastraModelConfig;
  readonly supportsStructuredOutput?: boolean;
}

/** The first of the wanted models that the agent can run on. Throws rather than use one that is not wanted. */
export async function chooseModel(
  agent: Agent,
  wanted: readonly string[],
  requestContext?: RequestContext,
): Promise<ChosenModel> {
  if (agent instanceof CatalogAgent) {
    const [first] = agent.catalog;
    if (!first) throw new RoleNotImplementedError(agent.id);
    const found = wanted.map((id) => ({ id, entry: agent.catalog.find((entry) => entry.id === id) }));
    const { id, entry } = wanted.length === 0 ? { id: '', entry: first } : (found.find((one) => one.entry) ?? {});
    if (entry) return { ...entry, id: id ?? '', model: makeModel(entry, agent.env) };
  } else if (wanted.length === 0) return { id: '' };

  // Passing the model on pins it: the agent's fallback models have other prices.
  const model = await agent.getModel({ requestContext });
  const qualified = `${model.provider.split('.')[0]}/${model.modelId}`;
  const id = wanted.find((name) => name === model.modelId || name === qualified);
  if (id !== undefined) return { id, model };
  throw new Error(
    `The graph was compiled for the model "${wanted.at(-1)}", but the agent "${agent.id}" runs on "${model.modelId}". ` +
      "Compile with the agent's model in `models`, or with no `models`.",
  );
}
