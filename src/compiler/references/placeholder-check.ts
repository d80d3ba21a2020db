import { reference, segment } from '../../expression/build.ts';
import { printExpr, printRef } from '../../expression/print.ts';
import type { StepNames } from '../../expression/step-names.ts';
import type { ResolvedPlan, ResolvedStep } from '../../plan/resolved-plan.ts';
import { looksLikeCode, type Reading, readingOf, spelledReference } from './other-spellings.ts';
import { hasOutput, StepMentions } from './step-mentions.ts';
import { type Marking, readTalk } from './step-talk.ts';
import { asksToBeFilled, isFillInName, isWrappedName, unwrap, WRAPPED, type Wrapped } from './wrappers.ts';

/** A stand-in for a value, within a string. */
export interface Finding extends Verdict {
  readonly start: number;
  readonly end: number;
}

interface Verdict {
  /** What could be written in its place. */
  readonly references: readonly string[];
  /** It has one reading, the first of `references`. */
  readonly isCertain: boolean;
}

const SUSPECT = /[<{[$%]|output|result|response|from|step|node|task|here|your|holder|ed[ _-]by/i;
const LONGEST_WHOLE = 200;
const FILE_NAME = /^[^\s]+\.(?!output$|result$|text$)[a-z][a-z\d]{1,3}$/i;
// Searching the user's message once for every stand-in would be quadratic, so the search has a budget, in characters.
const SEARCH_BUDGET = 2 ** 26;
const UNCLEAR: Verdict = { references: [], isCertain: false };

/** The one cheap test that most strings leave by: no braces, and nothing that a stand-in is made of. */
export function isOrdinary(text: string): boolean {
  return !SUSPECT.test(text);
}

/** Finds what stands where a value should: `<output of step 2>`, `patient_id_from_s1`, `${order.id}`. */
export class PlaceholderCheck {
  readonly #plan: ResolvedPlan;
  readonly #names: StepNames;
  #mentions: StepMentions | undefined;
  #budget = SEARCH_BUDGET;

  constructor(plan: ResolvedPlan, names: StepNames) {
    this.#plan = plan;
    this.#names = names;
  }

  /** The stand-ins in the given stretches of a string, in order. */
  find(text: string, prose: readonly (readonly [number, number])[], step: ResolvedStep): Finding[] {
    const whole = prose[0]?.[0] === 0 && prose[0][1] === text.length ? this.whole(text, step) : undefined;
    if (whole) return [whole];
    const findings: Finding[] = [];
    let isCode: boolean | undefined;
    for (const [from, to] of prose) {
      const stretch = text.slice(from, to);
      if (!/[<{[$%]/.test(stretch)) continue;
      isCode ??= looksLikeCode(text);
      WRAPPED.lastIndex = 0;
      for (const { 0: written, index } of stretch.matchAll(WRAPPED)) {
        const start = from + index;
        const place = isCode ? 'code' : text[start - 1] === '/' ? 'address' : 'prose';
        const verdict = this.#within(unwrap(written), place, step);
        if (verdict && !this.#isUsersOwn(written)) findings.push({ ...verdict, start, end: start + written.length });
      }
    }
    return findings;
  }

  /** The stand-in that is the whole string, if it is one. */
  whole(text: string, step: ResolvedStep): Finding | undefined {
    if (text.length > LONGEST_WHOLE) return undefined;
    const bare = text.trim().replace(/^(["'`])(.*)\1$/, '$2');
    const verdict = this.#alone(bare, step);
    return verdict && !this.#isUsersOwn(bare) ? { ...verdict, start: 0, end: text.length } : undefined;
  }

  #alone(text: string, step: ResolvedStep): Verdict | undefined {
    const wrappers = text.match(WRAPPED);
    if (wrappers?.[0] === text) {
      const wrapped = unwrap(text);
      const verdict = this.#spelled(wrapped, 'alone', step) ?? this.#wrappedTalk(wrapped, step);
      if (verdict) return verdict;
    }
    if ((wrappers?.length ?? 0) <= 1 && isWrappedName(text)) return UNCLEAR;
    // A wrapper among other words is judged on its own, and an address or a line of code is no phrase.
    if (/[<{$=;"\n]|:\/\/|^\[/.test(text)) return undefined;
    if (/^[^ ]+\.(?:output|result)(?:[.[]|$)/.test(text) || /^(?:steps\.|[a-z]+_?\d+\.[a-z]+_)/.test(text)) {
      const verdict = this.#spelled({ opening: '', inner: text }, 'alone', step);
      if (verdict) return verdict;
    }
    if (/^(?:step|node|task)[_-]?\d+$/i.test(text) && this.#names.has(text)) {
      return { references: [this.#referenceTo(text, [])], isCertain: false };
    }
    if (FILE_NAME.test(text) && !/(?:of|from)[_-](?:step|node|task)[_-]?\d/i.test(text)) return undefined;
    return this.#talk(text, /\s/.test(text) ? 'prose' : 'joined', step) ?? (isFillInName(text) ? UNCLEAR : undefined);
  }

  #within(wrapped: Wrapped, place: 'prose' | 'address' | 'code', step: ResolvedStep): Verdict | undefined {
    const spelled = this.#spelled(wrapped, place, step);
    if (spelled || place === 'code') return spelled;
    const isBracketed = wrapped.opening === '[' || wrapped.opening === '<';
    return this.#wrappedTalk(wrapped, step) ?? (isBracketed && asksToBeFilled(wrapped.inner) ? UNCLEAR : undefined);
  }

  #spelled(wrapped: Wrapped, place: Parameters<typeof readingOf>[2], step: ResolvedStep): Verdict | undefined {
    const ref = spelledReference(wrapped.inner, this.#names, step);
    const reading: Reading = ref ? readingOf(ref, wrapped, place) : 'text';
    if (ref === undefined || reading === 'text') return undefined;
    const producer = this.#plan.byId.get(ref.stepId);
    if (producer && (producer === step || !hasOutput(producer))) return place === 'alone' ? UNCLEAR : undefined;
    return { references: [`{{${printRef(ref, this.#names)}}}`], isCertain: reading === 'reference' };
  }

  #wrappedTalk({ inner }: Wrapped, step: ResolvedStep): Verdict | undefined {
    return /[=:"]/.test(inner) || isOrdinary(inner) ? undefined : this.#talk(inner, 'wrapped', step);
  }

  #talk(phrase: string, marking: Marking, step: ResolvedStep): Verdict | undefined {
    this.#mentions ??= new StepMentions(this.#plan);
    const talk = readTalk(phrase, marking, this.#mentions);
    if (talk === undefined) return undefined;
    const others = talk.steps.filter((named) => named !== step);
    const references = others.map(({ id }) => this.#referenceTo(id, talk.part));
    return { references, isCertain: others.length === 1 && talk.part.length === 0 };
  }

  #referenceTo(id: string, part: readonly string[]): string {
    return `{{${printExpr(reference(id, part.length > 0 ? [segment(part.join('_'))] : []), this.#names)}}}`;
  }

  #isUsersOwn(text: string): boolean {
    const { userMessage = '' } = this.#plan.head;
    this.#budget -= userMessage.length;
    return this.#budget > 0 && userMessage.includes(text);
  }
}
