import { Markers, type Move, Stage } from './stage.ts';

const TAGS = ['think', 'thinking', 'thought', 'reasoning', 'scratchpad', 'seed:think'].concat([
  'tool_call',
  'tool_calls',
  'tool_use',
  'function_call',
  'function_calls',
  'seed:tool_call',
]);

/** Each opener of reasoning or of a tool call, with what ends it. Without a closer it runs to the end. */
const BLOCKS: readonly (readonly [opener: string, ...closers: string[]])[] = [
  ...TAGS.flatMap((tag) => [tag, tag.toUpperCase()]).map((tag) => [`<${tag}>`, `</${tag}>`] as const),
  ['<tool_call id=', '</tool_call>'],
  ['<tool_call name=', '</tool_call>'],
  ['<invoke name=', '</invoke>'],
  ['<function=', '</function>'],
  ['[THINK]', '[/THINK]'],
  ['[TOOL_CALLS]'],
  ['◁think▷', '◁/think▷'],
  ['<|begin_of_thought|>', '<|end_of_thought|>'],
  ['<|channel|>analysis', '<|end|>', '<|call|>'],
  ['<|channel|>commentary', '<|end|>', '<|call|>'],
  ['<|channel>thought', '<channel|>'],
  ['<|tool_call>', '<tool_call|>'],
  ['<|python_tag|>', '<|eom_id|>', '<|eot_id|>'],
  ['<|tool_calls_section_begin|>', '<|tool_calls_section_end|>'],
  ['<｜tool▁calls▁begin｜>', '<｜tool▁calls▁end｜>'],
];

/** Dropped where they stand alone, as is a closer. */
const TOKENS = [
  ...['<|start|>assistant', '<|channel|>final<|message|>', '<|return|>'],
  ...['<|im_start|>', '<|im_end|>', '<|endoftext|>', '<start_of_turn>', '<end_of_turn>'],
];

const BACKTICKS = ['`', '``', '```', '````'];
const CLOSERS = new Map(BLOCKS.map(([opener, ...closers]) => [opener, new Markers(closers)]));
const MARKUP = new Markers([...BLOCKS.flat(), ...TOKENS]);
const IN_PROSE = new Markers([...BLOCKS.flat(), ...TOKENS, ...BACKTICKS]);
const IN_CODE = new Markers([...BACKTICKS, '\n']);
const TAIL_LENGTH = 32;

/** Removes leaked reasoning, tool calls and chat-template tokens. Markdown code is quotation, and stays. */
export class MarkupStage extends Stage {
  private readonly mentioned: ReadonlySet<string>;
  /** The backticks that opened the code that we are in. */
  private code = '';
  private block: { opener: string; closers: Markers; body: string } | undefined;
  private trimming = false;
  /** The end of what has been written. */
  private tail = '\n';

  constructor(mentioned: ReadonlySet<string> = new Set()) {
    super();
    this.mentioned = mentioned;
  }

  override feed(chunk: string, last: boolean): string {
    const written = super.feed(chunk, last);
    if (!last || !this.block) return written;
    // "Put it in a <think> tag" opens nothing: the opener stands in a sentence and is never closed.
    const { opener, body } = this.block;
    if (!/(\S |["'(])$/.test(this.tail) || !/^([ .,;:?"')]|$)/.test(body)) return written;
    return written + opener + new MarkupStage(new Set([...this.mentioned, opener])).feed(body, true);
  }

  protected move(text: string, at: number, last: boolean): Move | undefined {
    if (this.trimming && /[ \t\r\n]/.test(text.charAt(at))) return { write: '', to: at + 1 };
    this.trimming = false;
    const { index, marker } = (this.block?.closers ?? (this.code ? IN_CODE : IN_PROSE)).find(text, at, last);
    if (index === at && !marker) return undefined;
    const write = index === at && marker ? this.onMarker(marker) : this.onText(text.slice(at, index));
    this.tail = (this.tail + write).slice(-TAIL_LENGTH);
    return { write, to: index === at && marker ? at + marker.length : index };
  }

  private onText(text: string): string {
    if (!this.block) return text;
    this.block.body += text;
    return '';
  }

  private onMarker(marker: string): string {
    if (this.code) {
      const fenced = this.code.length >= 3;
      if (fenced ? marker.length >= this.code.length : marker === this.code || marker === '\n') this.code = '';
      return marker;
    }
    if (BACKTICKS.includes(marker)) this.code = marker;
    if (this.code || this.mentioned.has(marker)) return marker;
    const closers = CLOSERS.get(marker);
    this.block = closers && { opener: marker, closers, body: '' };
    if (this.block) return '';
    this.trimming = /\n[ \t]*$/.test(this.tail);
    // The two sides of a removal must not join into new markup.
    return MARKUP.findUnfinished(this.tail) === undefined ? '' : '\n';
  }
}
