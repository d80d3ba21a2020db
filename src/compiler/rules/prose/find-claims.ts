import { ACTION_OF_PARTICIPLE, ACTION_OF_VERB, nounOf, TEXT_NOUNS, wordsOf } from './write-words.ts';

/** A sentence that orders a write, or says that one was made. */
export interface Claim {
  readonly sentence: string;
  /** `has been sent` is news; `was sent` may be history. */
  readonly tense: 'order' | 'news' | 'past';
  readonly verb: string;
  readonly action: string;
  readonly noun: string;
}

const LONGEST_SENTENCE = 400;
const ANY_VERB = new RegExp(`\\b(?:${[...ACTION_OF_VERB.keys(), ...ACTION_OF_PARTICIPLE.keys()].join('|')})\\b`, 'i');
/** The text asks for a piece of writing, so what it says describes that piece. */
const DRAFTING =
  /\b(?:draft\w*|template|example|sample|pretend|imagine|suppose|simulat\w+|hypothetical\w*|fiction\w*|translate|rewrite|proofread|classify|extract|instructions|steps:)|\b(?:write|compose|prepare)\b(?! (?:the|a) (?:final )?(?:answer|response)\b)/i;
/** The sentence asks, denies, supposes or reports. */
const HEDGED =
  /\?|n['’]t\b|\b(?:if|whether|unless|when|whenever|once|until|before|after|case|otherwise|else|or|only|not|no|never|nothing|none|without|cannot|would|could|should|will|can|may|might|must|why|how|what|which|who|where|ask\w*|check|verify|ensure|sure|already|previously|earlier|ago|yesterday|last|found|finds|shows?|showed|says|said|claims?|according|based|because|since)\b/i;
const NOT_OURS = /\{\{[^{}]*\}\}|"[^"]*"|“[^“”]*”|`[^`]*`/g;

const FILLER = /^(?:please|then|now|finally|next|also|and|first|just|immediately|successfully)$/;
const DETERMINER = /^(?:the|an?|this|these|that|those|their|his|her|your|my|our|all|each|every)$/;
const PHRASE_END =
  /^(?:[,:]|to|for|from|with|in|into|on|at|by|of|about|as|and|that|using|via|now|so|out|successfully|immediately)$/;
const TELLING = /^(?:tell|inform|notify|confirm|confirming|say|state|let|assure|announce|report|reply|respond|answer)$/;

export function findClaims(text: string): Claim[] {
  if (!ANY_VERB.test(text) || DRAFTING.test(text)) return [];
  return text.split(/(?<=[.!?;])\s|\n/).flatMap((written) => {
    if (written.length > LONGEST_SENTENCE || HEDGED.test(written)) return [];
    const words = wordsOf(written.replace(NOT_OURS, ' ')).filter((word) => word === 'and' || !FILLER.test(word));
    const sentence = written.trim();
    return words.flatMap((_, at) => {
      const claim = orderAt(words, at) ?? statementAt(words, at);
      return claim ? { ...claim, sentence } : [];
    });
  });
}

type Reading = Omit<Claim, 'sentence'> | undefined;

/** `Send the e-mail`, `… and cancel the order`. */
function orderAt(words: readonly string[], at: number): Reading {
  const verb = words[at] ?? '';
  const action = ACTION_OF_VERB.get(verb);
  if (action === undefined || verb === 'open' || verb === 'process' || !DETERMINER.test(words[at + 1] ?? '')) return;
  // In "tell them to pack it and send the form", the order is not for this step.
  const before = words.slice(0, at);
  if (!before.every((word) => word === ',') && (words[at - 1] !== 'and' || before.includes('to'))) return;
  const noun = headOf(words, at + 1);
  // "Remove the e-mails from the text" edits words.
  const isEditing = words.some((word, i) => /^(?:from|in|into|to)$/.test(word) && isText(headOf(words, i + 1)));
  const isInAnswer = action === 'send' || action === 'publish' ? isAnswer(noun) : TEXT_NOUNS.has(noun) || isEditing;
  return isInAnswer ? undefined : { tense: 'order', verb, action, noun };
}

const isAnswer = (noun: string): boolean => /^(?:answer|response|reply|result|summary|message|user)$/.test(noun);
const isText = (noun: string): boolean => noun !== 'user' && TEXT_NOUNS.has(noun);

/** `Tell the user the refund has been issued`, `We have cancelled the order`. */
function statementAt(words: readonly string[], at: number): Reading {
  const verb = words[at] ?? '';
  const action = ACTION_OF_PARTICIPLE.get(verb);
  if (action === undefined) return undefined;
  const lead = words.slice(0, at).join(' ');
  const isTold = words.slice(0, at).some((word) => TELLING.test(word));
  const active = /(?:^| )(?:i|we)(?: have| ve)?$/.exec(lead);
  if (active)
    return isTold || active.index === 0 ? { tense: 'news', verb, action, noun: headOf(words, at + 1) } : undefined;
  const passive = / (?:(has|have) been|was|were)$/.exec(lead);
  // Said to a model with no verb of telling, it is background: "The order was cancelled. Explain the policy."
  if (!passive || words[at + 1] === 'by' || !(isTold || (passive[1] && words[0] === 'your'))) return undefined;
  const subject = lead.slice(0, passive.index).replace(/ (?:for|of|to|with|on) (?!.* that ).*$/, '');
  return { tense: passive[1] ? 'news' : 'past', verb, action, noun: nounOf(subject.split(' ').at(-1) ?? '') };
}

/** The last word of the phrase that starts at `from`: in `the e-mail addresses of …`, `address`. */
function headOf(words: readonly string[], from: number): string {
  let end = from + 1;
  while (end < words.length && !PHRASE_END.test(words[end] ?? '')) end += 1;
  return nounOf(words[end - 1] ?? '');
}
