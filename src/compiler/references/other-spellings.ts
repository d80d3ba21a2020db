import { parseSource } from '../../expression/parse.ts';
import { attempt } from '../../expression/scanner.ts';
import type { StepNames } from '../../expression/step-names.ts';
import { type Ref, RefRoot } from '../../gen/condor/v1/expression_pb.ts';
import type { ResolvedStep } from '../../plan/resolved-plan.ts';
import type { Wrapped } from './wrappers.ts';

const CODE = /[`]|=>|&&|[;{]\r?\n|\);|^#!|\bf["']|\.format\(|\b(?:echo|printf|export|const|let|def) [\w"'$-]/;

/** How to take a wrapper around the id of a real step. */
export type Reading = 'reference' | 'unclear' | 'text';

export function looksLikeCode(text: string): boolean {
  return CODE.test(text);
}

/** The reference between a wrapper's marks, if it starts from something that this step could read. */
export function spelledReference(inner: string, names: StepNames, step: ResolvedStep): Ref | undefined {
  const text = inner.trim();
  const root = /^[^.[ ]*/.exec(text)?.[0] ?? '';
  const isBuiltIn = text !== root && (root === 'input' || root === 'steps' || (root === 'loop' && !!step.loop));
  if (!isBuiltIn && !names.has(root) && !names.startsLongerId(root)) return undefined;
  const form = attempt(() => parseSource(text, names))?.form;
  if (form?.case !== 'ref') return undefined;
  const ref = form.value;
  return ref.root === RefRoot.INPUT || ref.stepId === 'loop' || names.has(ref.stepId) ? ref : undefined;
}

/** `${order.id}` is a reference, but `$1.50` is a price, `<summary>` a tag, and in code either may be meant as it is. */
export function readingOf(ref: Ref, { opening }: Wrapped, place: 'alone' | 'prose' | 'address' | 'code'): Reading {
  const hasPath = ref.path.length > 0;
  const isNumbered = /^\d+$/.test(ref.stepId);
  if (isNumbered && ref.path[0]?.segment.case !== 'key') {
    if (hasPath && opening === '$') return 'text';
    if (opening !== '${') return place === 'alone' && opening !== '[' ? 'unclear' : 'text';
  }
  if (place === 'alone') return opening === '[' || opening === '%' ? (hasPath ? 'reference' : 'text') : 'reference';
  const isDistinct = hasPath || (!isNumbered && /[\d_]/.test(ref.stepId));
  if (opening === '[' || (opening === '<' && !hasPath && /^h\d$/.test(ref.stepId))) return 'text';
  if (place === 'code') return isDistinct && ref.root === RefRoot.STEP ? 'unclear' : 'text';
  return isDistinct || (opening.endsWith('{') && place === 'prose') ? 'reference' : 'text';
}
