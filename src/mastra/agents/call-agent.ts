import type { Agent } from '@mastra/core/agent';
import { type CallResult, failure } from '../tools/call-result.ts';
import type { AgentCallOptions, TokenUsage } from './agent-call.ts';
import { AgentTools } from './agent-tools.ts';
import { type ChosenModel, chooseModel } from './choose-model.ts';
import { readAnswer } from './read-answer.ts';
import { sizeOfTool } from './select-budgeted-tools.ts';
import { cancelled, type Messages, providerFailure, streamTurn } from './stream-turn.ts';

/**
 * One agent step: requests to the model, with its tool calls between them, until it answers. The output has been
 * through `runModelOutputFirewall`. Nothing is retried. For a `plainFormatter` (see `isPlainFormatter`), call its
 * `format` instead.
 *
 * | code                     | when                                                           |
 * |--------------------------|----------------------------------------------------------------|
 * | `agent-execution-failed` | a provider error, no such model, or `RoleNotImplementedError`  |
 * | `reply-cut-off`          | the token limit, or a stream that ended early                  |
 * | `invalid-reply`          | empty, against its schema, or still calling tools at the limit |
 * | `output-blocked`         | a processor or the provider's filter refused it                |
 * | `cancelled`              | the signal fired                                               |
 */
export async function callAgent(agent: Agent, options: AgentCallOptions): Promise<CallResult> {
  const { modelId, lightModelId, maxTurns = 1, outputSchemaJson = '', abortSignal } = options;
  let chosen: ChosenModel;
  try {
    chosen = await chooseModel(agent, [lightModelId || [], modelId || []].flat(), options.requestContext);
  } catch (error) {
    return providerFailure(error);
  }

  // A processor may refuse text that it has only seen the start of, so with processors nothing leaves early.
  const live = !outputSchemaJson && !options.processors?.length;
  const turnOptions = live ? options : { ...options, onText: undefined };
  const tools = new AgentTools(options);
  const messages: Messages = [{ role: 'user', content: options.user }];
  let promptChars = options.system.length + options.user.length + outputSchemaJson.length;
  for (const tool of options.tools ?? []) promptChars += sizeOfTool(tool);

  for (let index = 0; ; index++) {
    if (abortSignal?.aborted) return cancelled();
    const turn = { index, modelId: chosen.id, promptChars };
    const refusal = await options.beforeTurn?.(turn);
    if (refusal) return { ok: false, error: refusal };

    const mayCallTools = index + 1 < maxTurns;
    let usage: TokenUsage | undefined;
    let result: Awaited<ReturnType<typeof streamTurn>>['result'];
    try {
      ({ result, usage } = await streamTurn({ agent, chosen, messages, tools, mayCallTools }, turnOptions));
    } finally {
      await options.afterTurn?.(turn, usage);
    }
    if (!result.ok) return result;

    const reply = result.output;
    if (reply.toolCalls.length === 0) {
      const answer = await readAnswer(reply.text, options);
      if (answer.ok && !live && !outputSchemaJson) await options.onText?.(String(answer.output));
      return answer;
    }
    if (!mayCallTools)
      return failure('invalid-reply', `The model was still calling tools in turn ${index + 1}, its last.`);

    const added = [...reply.messages];
    for (const { toolCallId, toolName, args } of reply.toolCalls) {
      if (abortSignal?.aborted) return cancelled();
      const made = await tools.call(toolName, args);
      const output = made.ok ? { type: 'json', value: made.output } : { type: 'error-text', value: made.error.message };
      added.push({
        role: 'tool',
        content: [{ type: 'tool-result', toolCallId, toolName, output }],
      } as Messages[number]);
    }
    messages.push(...added);
    promptChars += JSON.stringify(added).length;
  }
}
