import { keyOf } from '../../expression/build.ts';
import { parseSource } from '../../expression/parse.ts';
import { attempt } from '../../expression/scanner.ts';
import type { StepNames } from '../../expression/step-names.ts';
import { type Ref, RefRoot } from '../../gen/condor/v1/expression_pb.ts';
import type { ResolvedStep } from '../../plan/resolved-plan.ts';
import { namesValue, OUTPUT_WORDS } from './placeholder-words.ts';
import type { Wrapped } from './wrappers.ts';

const CODE = /`|=>|&&|[;{]\r?\n|\);|^#!|#include |\bf["']|\.format\(|\b(?:echo|printf|export|const|let|def) [\w"'$-]/;
const MARKUP = /<\/|\/>| --?[a-z]|\busage:|^(?:git|npm|docker|kubectl|curl|pip) /im;

/** How to take a wrapper around the id of a real step. */
export type Reading = 'reference' | 'unclear' | 'text';

/** What surrounds a wrapper. An address is a URL or a file path; markup has closing tags or a command's usage. */
export type Place = 'alone' | 'prose' | 'address' | 'markup' | 'code';

export function kindOfText(text: string): Place {
  if (CODE.test(text)) return 'code';
  return MARKUP.test(text) ? 'markup' : 'prose';
}

/** The reference between a wrapper's marks, if it starts from something that this step could read. */
export function spelledReference(inner: string, names: StepNames, step: ResolvedStep): Ref | undefined {
  const text = inner.trim();
  const root = /^[^.[ ]*/.exec(text)?.[0] ?? '';
  const isBuiltIn =
    text !== root && (root === 'input' || root === 'steps' || root === '$' || (root === 'loop' && !!step.loop));
  if (!isBuiltIn && !names.has(root) && !names.startsLongerId(root)) return undefined;
  const form = attempt(() => parseSource(text, names))?.form;
  if (form?.case !== 'ref') return undefined;
  const ref = form.value;
  return ref.root === RefRoot.INPUT || ref.stepId === 'loop' || names.has(ref.stepId) ? ref : undefined;
}

/** `${order.id}` is a reference, but `$1.50` is a price, `<summary>` a tag, and in code either may be meant as it is. */
export function readingOf(ref: Ref, { opening, inner }: Wrapped, place: Place): Reading {
  if (opening === '') return bareReading(ref, inner);
  const hasPath = ref.path.length > 0;
  if (!hasPath && (opening === '$(' || (opening === '<' && place === 'markup'))) return 'text';
  const isNumbered = /^\d+$/.test(ref.stepId);
  if (isNumbered && ref.path[0]?.segment.case !== 'key') {
    if (hasPath && opening === '$') return 'text';
    if (opening !== '${') return place === 'alone' && opening !== '[' ? 'unclear' : 'text';
  }
  if (place === 'alone') return opening === '[' || opening === '%' ? (hasPath ? 'reference' : 'text') : 'reference';
  const isDistinct = hasPath || (!isNumbered && /[\d_]/.test(ref.stepId));
  if (opening === '[') return 'text';
  if (place === 'code') return isDistinct && ref.root === RefRoot.STEP ? 'unclear' : 'text';
  return isDistinct || (opening.endsWith('{') && place !== 'address') ? 'reference' : 'text';
}

// With no marks at all, `order.pdf` is a file, `order.created` an event, `s3.example.com` a host and `$.order.id` a query.
function bareReading({ stepId, path }: Ref, written: string): Reading {
  if (/^(?:\$\.)?steps\./.test(written)) return 'reference';
  const isMadeUp = /^\p{L}.*\d$/u.test(stepId);
  const last = keyOf(path.at(-1)) ?? 'item';
  const isField = last.length > 4 || namesValue(last);
  if (!isField || stepId === '') return 'text';
  if (written.startsWith('$')) return isMadeUp ? 'unclear' : 'text';
  if (OUTPUT_WORDS.has(keyOf(path[0]) ?? '')) return isMadeUp ? 'reference' : 'unclear';
  return isMadeUp || /\[\d+\]\./.test(written) ? 'unclear' : 'text';
}
