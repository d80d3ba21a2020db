import { InvalidRequestError } from '../diagnostics/request-error.ts';
import type { HistoryMessage } from './turn.ts';

export interface EarlierMessage {
  readonly role: string;
  readonly content: string;
}

/** The history's text alone. Chat libraries also hold parts, such as images, and no content for a call to a tool. */
export function readHistory(history: readonly HistoryMessage[] | undefined): EarlierMessage[] {
  if (!Array.isArray(history ?? [])) throw new InvalidRequestError('"history" must be a list of { role, content }.');
  return (history ?? []).map((message, index) => {
    const content = textOf(message?.content);
    if (typeof message?.role === 'string' && content !== undefined) return { role: message.role, content };
    throw new InvalidRequestError(
      `history[${index}] must be { role, content }, with text or a list of parts as content.`,
    );
  });
}

function textOf(content: HistoryMessage['content']): string | undefined {
  if (content === null || typeof content === 'string') return content ?? '';
  if (!Array.isArray(content)) return undefined;
  return content.flatMap((part) => (part?.type === 'text' ? part.text : [])).join('\n');
}
