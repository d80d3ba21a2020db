import { describe, expect, test } from 'vitest';
import { casesOf, compileCase, storedGraphsOf, TOPICS } from '../support/conformance-cases.ts';
import { checkCase } from '../support/run-case.ts';

describe.each(TOPICS)('%s', (topic) => {
  const cases = casesOf(topic);
  const graphs = storedGraphsOf(topic);

  test('the stored graphs are what the plans compile to (else run: npm run conformance)', () => {
    expect(Object.entries(graphs)).toEqual(cases.map((one) => [one.name, compileCase(one)]));
  });

  for (const one of cases) {
    test(`${one.name}`, () => checkCase(one, graphs[one.name], 'edges'));
    if (!one.edgesOnly) test(`${one.name}, by levels`, () => checkCase(one, graphs[one.name], 'levels'));
  }
});
