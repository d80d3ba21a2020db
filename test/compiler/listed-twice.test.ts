import { describe, expect, test } from 'vitest';
import { approval, branch, call, faultsOf, graphOf, reading, sequential, statusesOf, write } from '../support/plans.ts';

describe('a step in both arms that depends on one of them', () => {
  const plan = (join) => [branch('c', ['a', 'j'], ['j']), call('a'), join];

  test.each([true, false])('runs when the branch is %s', (c) => {
    expect(statusesOf(graphOf(plan(call('j', ['a']))), { taken: { c } }).j).toBe('succeeded');
  });

  test('is blocked by its failure', () => {
    const statuses = statusesOf(graphOf(plan(call('j', ['a']))), { taken: { c: true }, ends: { a: 'failed' } });
    expect(statuses.j).toBe('blocked');
  });

  test('reads it only with a fallback', () => {
    expect(faultsOf(plan(reading('j', 'a.x')))).toEqual(['ref-may-be-skipped@j']);
    expect(faultsOf(plan(reading('j', 'a.x ?? 1')))).toEqual([]);
  });
});

describe('a step in a list and in another inside it', () => {
  const steps = [approval('ap'), write('pay')];

  test('is never moved past an approval', () => {
    expect(faultsOf([sequential('all', ['c', 'ap', 'pay']), branch('c', ['pay']), ...steps])).toEqual([
      'invalid-plan@all',
    ]);
  });

  test.each([
    [['ap', 'c', 'pay'], ['pay']],
    [
      ['c', 'ap', 'pay'],
      ['ap', 'pay'],
    ],
  ])('is moved where the approval still guards it: %j', (outer, arm) => {
    const graph = graphOf([sequential('all', outer), branch('c', arm), ...steps]);
    expect(statusesOf(graph, { taken: { c: true }, ends: { ap: 'denied' } }).pay).toBe('blocked');
  });
});
