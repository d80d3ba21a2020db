import { ToolSchema } from '../../catalog/tool-schema.ts';
import type { Json } from '../../expression/json.ts';
import { dropUnopenedReasoning, screenText } from '../../runtime/firewall/index.ts';
import { type CallResult, failure, messageOf } from '../tools/call-result.ts';
import type { AgentCallOptions } from './agent-call.ts';
import { runModelOutputFirewall } from './output-firewall.ts';

/** The step's output, from the text of the model's last reply. */
export async function readAnswer(text: string, options: AgentCallOptions): Promise<CallResult> {
  const { outputSchemaJson } = options;
  const answer = outputSchemaJson ? parseReply(text) : dropUnopenedReasoning(text);
  if (answer === undefined) return invalid('The reply is not the JSON that was asked for.');
  let output: Json;
  try {
    output = await runModelOutputFirewall(answer, options);
  } catch (error) {
    return failure('output-blocked', messageOf(error));
  }
  if (!outputSchemaJson)
    return String(output).trim() ? { ok: true, output } : invalid('The reply has no answer in it.');

  const faults = schemaFaults(outputSchemaJson, output);
  if (!faults) return { ok: true, output };
  // Models write null for a field that they leave out.
  const withoutNulls: Json = JSON.parse(JSON.stringify(output, (_key, value) => value ?? undefined) ?? 'null');
  if (!schemaFaults(outputSchemaJson, withoutNulls)) return { ok: true, output: withoutNulls };
  return invalid(`The reply does not fit its schema. ${faults}`);
}

/** What is wrong with a value by a JSON Schema; empty if nothing. */
export function schemaFaults(schemaJson: string, value: Json): string {
  const faults = new ToolSchema(JSON.parse(schemaJson || '{}')).faults(value);
  return faults.map(({ message }) => message).join(' ');
}

function invalid(message: string): CallResult {
  return failure('invalid-reply', message, true);
}

/** JSON as it stands, or after reasoning, or in one Markdown fence. */
function parseReply(text: string): Json | undefined {
  const screened = screenText(dropUnopenedReasoning(text));
  const parts = screened.split(/^[ \t]*```\w*[ \t]*$/m);
  for (const candidate of [text, parts.length === 3 ? String(parts[1]) : screened]) {
    try {
      return JSON.parse(candidate);
    } catch {}
  }
  return undefined;
}
