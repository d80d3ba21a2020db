import { toPointer } from '../diagnostics/pointer.ts';
import type { Report } from '../diagnostics/report.ts';
import { quote } from '../diagnostics/wording.ts';
import { canonicalJson, isJsonObject, type Json, type JsonObject } from '../expression/json.ts';
import { fold, type Spellings } from './spellings.ts';

/** A member of an object, as it was written. */
export interface Field {
  readonly key: string;
  readonly value: Json;
  readonly pointer: string;
}

export interface Fields {
  /** By the schema's name. Nulls are left out. */
  readonly known: Map<string, Field>;
  readonly unknown: Field[];
  /** Two spellings of one field, with different values. */
  readonly clashes: [Field, Field][];
}

/** Sorts an object's members by what they mean, adding to `into`. The order of its keys has no effect. */
export function gatherFields(
  object: JsonObject,
  pointer: string,
  spellings: Spellings,
  into: Fields = { known: new Map(), unknown: [], clashes: [] },
): Fields {
  for (const key of Object.keys(object).sort()) {
    const field = { key, value: object[key] ?? null, pointer: pointer + toPointer([key]) };
    const name = spellings.get(fold(key));
    if (name === undefined) into.unknown.push(field);
    if (name === undefined || field.value === null) continue;
    const earlier = into.known.get(name);
    if (earlier === undefined || key === name) into.known.set(name, field);
    if (earlier && canonicalJson(earlier.value) !== canonicalJson(field.value)) {
      into.clashes.push(key === name ? [field, earlier] : [earlier, field]);
    }
  }
  return into;
}

/** Reports the faults of one step, or of the plan around the steps. */
export class Faults {
  readonly report: Report;
  readonly stepId: string;
  readonly #said: Set<string>;

  constructor(report: Report, stepId = '', said = new Set<string>()) {
    this.report = report;
    this.stepId = stepId;
    this.#said = said;
  }

  of(stepId: string): Faults {
    return new Faults(this.report, stepId, this.#said);
  }

  invalid(path: string, message: string, suggestions?: readonly string[]): undefined {
    this.report.error('invalid-plan', { stepId: this.stepId, path }, message, suggestions);
  }

  pastLimit(path: string, message: string): undefined {
    this.report.error('limit-exceeded', { stepId: this.stepId, path }, message);
  }

  wrongShape({ key, value, pointer }: Field, expected: string): undefined {
    this.invalid(pointer, `${quote(key)} must be ${expected}, not ${describe(value)}.`);
  }

  clashes(fields: Fields): void {
    for (const [kept, other] of fields.clashes) {
      this.invalid(other.pointer, `${quote(kept.key)} and ${quote(other.key)} mean the same but differ. Keep one.`);
    }
  }

  /** Said once for each key, however many steps have it. */
  ignored({ key, pointer }: Field): void {
    if (this.#said.has(key)) return;
    this.#said.add(key);
    const message = `${quote(key)} has no effect on what runs, and is left out wherever it appears.`;
    this.report.warning('invalid-plan', { stepId: this.stepId, path: pointer }, message);
  }
}

export function describe(value: Json): string {
  if (typeof value === 'string') return value === '' ? 'empty text' : quote(value);
  if (isJsonObject(value)) return 'an object';
  if (isList(value)) return value.length === 0 ? 'an empty list' : 'a list';
  return String(value);
}

export function isList(value: Json | undefined): value is readonly Json[] {
  return Array.isArray(value);
}

/** What a model writes for a field that it must fill and does not need. */
export function isBlank(value: Json): boolean {
  return value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** Ids may be written as numbers. */
export function asId(value: Json | undefined): string | undefined {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

/** A lone value stands for a list of one. */
export function itemsOf(field: Field): Field[] {
  if (!isList(field.value)) return field.value === '' ? [] : [field];
  return field.value.map((value, index) => ({ key: field.key, value, pointer: `${field.pointer}/${index}` }));
}

/** Numbers may be written as text. Anything else is returned as it is. */
export function asNumber(value: Json): Json {
  return typeof value === 'string' && /^\d{1,15}(?:\.\d{1,15})?$/.test(value) ? Number(value) : value;
}
