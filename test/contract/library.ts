import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromJson, toJson } from '@bufbuild/protobuf';
import * as library from '../../src/index.ts';
import { methodNamed } from '../support/transports.ts';

const OPERATIONS = { ...library };

export const FIXTURES = join(import.meta.dirname, 'fixtures');

export function readFixtures() {
  const names = readdirSync(FIXTURES).filter((name) => name.endsWith('.json'));
  return names.map((name) => ({ name, fixture: JSON.parse(readFileSync(join(FIXTURES, name), 'utf8')) }));
}

/** What the library makes of a fixture's request: its `response` or its `error`. */
export function outcomeInLibrary({ method: name, request: { plan, catalog, context, ...messages } }) {
  const method = methodNamed(name);
  try {
    const response = OPERATIONS[method.localName]({ ...fromJson(method.input, messages), plan, catalog, context });
    return { response: toJson(method.output, response, { alwaysEmitImplicit: true }) };
  } catch (error) {
    if (error instanceof library.InvalidRequestError) return { error: 'INVALID_ARGUMENT' };
    throw error;
  }
}
