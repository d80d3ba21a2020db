import { isNumber, isParticiple, namesValue, wordsOf } from './placeholder-words.ts';

/** A name or description between marks, as template languages have them. */
export interface Wrapped {
  /** `${`, `<`, `[` and so on. */
  readonly opening: string;
  readonly inner: string;
}

const LONGEST = 200;
const NAME = String.raw`[\p{L}\p{N}_-]{1,128}`;
const PATH = String.raw`(?:\.${NAME}|\[(?:\d{1,9}|\*)\]){0,16}`;
// Every repeat is bounded and stops at the next opening mark, so a search is linear in the text.
const FORMS = [
  String.raw`[$%#]?\{[^{}\n]{1,${LONGEST}}\}%?`,
  String.raw`<<[^<>{}\n]{1,${LONGEST}}>>`,
  String.raw`<[^<>{}\n]{1,${LONGEST}}>`,
  String.raw`\$?\[(?:[^[\]<>{}$\n]|\[\d{1,3}\]){1,${LONGEST}}\](?!\()`,
  String.raw`\$${NAME}(?:\.${NAME}(?: ${NAME}){0,4}|\[\d{1,9}\]){0,16}\$(?![\p{L}\p{N}{])`,
  String.raw`(?<![\p{L}\p{N}$])\$${NAME}${PATH}`,
  `%${NAME}%`,
];
export const WRAPPED = new RegExp(FORMS.join('|'), 'gu');
const MARKS = /^([$%#]?[{[]|<<?|[$%])(.*?)(?:%?[}\]]%?|>>?|[$%])?$/s;
const AFTER_WRAPPER = /^(?:[._[][\w.[\]'%]*)?$/;
const LAYOUT_TAGS = /^(?:[abipu]|br|hr|em|h[1-6]|[ou]l|li|t[dhr]|div|span|html|head|pre|strong|table)$/i;

export function unwrap(text: string): Wrapped {
  const [, opening = '', inner = ''] = MARKS.exec(text) ?? [];
  // `$s1.items[0]` has no closing mark; its bracket belongs to the path.
  return { opening, inner: opening === '$' && text.endsWith(']') ? text.slice(1) : inner };
}

/** Whether a whole argument is a wrapper around a name or description, or starts with one and goes on as a path. */
export function isWrappedName(text: string): boolean {
  if (/^(?:[$%]\{.*\p{L}.*\}|%\w+%\w+%)$|^[a-z]+\d+\.[\w. ]+\$$/u.test(text) && !/\}.*\s/.test(text)) return true;
  WRAPPED.lastIndex = 0;
  const match = WRAPPED.exec(text);
  if (match?.index !== 0) return false;
  const after = text.slice(match[0].length);
  const wrapped = unwrap(match[0]);
  return AFTER_WRAPPER.test(after) && describesValue(wrapped);
}

function describesValue({ opening, inner }: Wrapped): boolean {
  const words = wordsOf(inner);
  const isName = /^\p{L}[\p{L}\p{N}\p{M} _.,'/()[\]-]*$/u.test(inner) && !inner.endsWith('/');
  const hasValueWord = words.some(namesValue);
  switch (opening) {
    case '<':
    case '<<':
      return isName && !LAYOUT_TAGS.test(inner);
    case '{':
      return isName && !inner.includes(',') && inner.length > 1;
    // `[WIP]`, `%smith%` and `$x$` are everyday text, so these must say what they stand for.
    case '[':
      return isName && !inner.includes(',') && (hasValueWord || asksToBeFilled(inner));
    case '%':
      return isName && hasValueWord && (words.length > 1 || inner === inner.toUpperCase());
    case '$':
      return isName && ((hasValueWord && words.length > 1) || (inner.includes('.') && words.some(isNumber)));
    default:
      return opening !== '#{' || isName;
  }
}

/** `[Your Name]`, `<insert link here>`, `[extracted text]`: a stand-in even in the middle of prose. */
export function asksToBeFilled(inner: string): boolean {
  const words = wordsOf(inner);
  const [first = ''] = words;
  if (words.length < 2 || words.length > 8 || /[=:"]/.test(inner)) return false;
  if (first === 'insert' || words.includes('placeholder')) return true;
  return words.some(namesValue) && (first === 'your' || words.at(-1) === 'here' || isParticiple(first));
}

/** `user_text_here`, `YOUR_API_KEY`, `text goes here`: says with no wrapper that something should replace it. */
export function isFillInName(text: string): boolean {
  const words = wordsOf(text);
  if (!/^[\w -]+$/.test(text) || !words.some(namesValue)) return text === 'PLACEHOLDER';
  const isHere = words.at(-1) === 'here';
  if (text.includes(' ')) return isHere && words.length <= 6 && (words[0] === 'insert' || words.at(-2) === 'goes');
  return isHere || words[0] === 'your' || (text.includes('_') && words.at(-1) === 'placeholder');
}
