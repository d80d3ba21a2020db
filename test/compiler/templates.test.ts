import { expect, test } from 'vitest';
import { assertSkeletonsValid, DETERMINISTIC_TEMPLATE_IDS, normalize, Origin } from '../../src/index.ts';
import {
  agent,
  branch,
  call,
  catalog,
  compileSteps,
  faultsOf,
  graphOf,
  reading,
  sequential,
  shownTo,
} from '../support/plans.ts';

const context = { workflowTemplateIds: ['diagnosis-engine'] };
const order = ({ levels }) => levels.map(({ stepIds }) => stepIds.join(' ')).join(' | ');
const DIAGNOSIS = 'anamnesis | differential | drug-check | referral | documenter | final';

test('the bundled templates are sound, and a faulty one is named', () => {
  expect(DETERMINISTIC_TEMPLATE_IDS).toEqual(['diagnosis-engine']);
  expect(() => assertSkeletonsValid()).not.toThrow();
  expect(() => assertSkeletonsValid([{ id: 'broken', steps: [agent('a', ['b'])] }])).toThrow(
    /broken, step "a": \[unknown-dep\]/,
  );
});

test("the model's steps run first, their outputs reach the template's, and its final wins", () => {
  const { graph, ledger, diagnostics } = compileSteps(
    [call('lookup', []), call('labs', []), { id: 'mine', kind: 'final', prompt: 'Say hi.' }],
    context,
  );
  expect(order(graph)).toBe(`lookup labs | ${DIAGNOSIS}`);
  expect(shownTo(graph, 'drug-check')).toEqual(['lookup', 'labs', 'anamnesis', 'differential']);
  expect(diagnostics).toMatchObject([{ stepId: 'mine', message: expect.stringContaining('left out') }]);
  expect(ledger.rows[2]).toMatchObject({
    stepId: 'anamnesis',
    origin: Origin.TEMPLATE,
    templateId: 'diagnosis-engine',
  });
});

test('the model may have nothing to add', () => {
  expect(order(graphOf([{ id: 'end', kind: 'final' }], context))).toBe(DIAGNOSIS);
});

test.each([
  ['replace', [call('drug-check')], ['duplicate-id@drug-check']],
  ['skip', [branch('c', ['drug-check'])], ['invalid-plan@c']],
  ['reorder', [call('a', ['referral'])], ['invalid-plan@a']],
  ['read', [reading('a', 'anamnesis')], ['invalid-plan@a']],
])("the model cannot %s a deterministic template's step", (_, steps, faults) => {
  expect(faultsOf(steps, context)).toEqual(faults);
});

test('normalizing twice merges once', () => {
  const once = normalize({ plan: { steps: [call('lookup')] }, catalog, context });
  expect(normalize({ plan: once.planJson, catalog, context })).toEqual(once);
});

test("a host's template that is not deterministic yields its steps and its final to the model's", () => {
  const plan = { costCeilingCents: 7, steps: [call('fetch'), call('check'), { id: 'end', kind: 'final' }] };
  const loose = { workflowTemplateIds: ['mine'], templates: [{ id: 'mine', deterministic: false, plan }] };
  const graph = graphOf(
    [call('check', undefined, { toolId: 'write' }), call('first'), { id: 'answer', kind: 'final' }],
    loose,
  );
  expect(order(graph)).toBe('first | fetch | check | answer');
  expect(graph).toMatchObject({ costCeilingCents: 7, tools: [{ id: 'read' }, { id: 'write' }] });
  expect(faultsOf([call('check', []), call('check', [])], loose)).toEqual(['duplicate-id@check']);
});

test('the model may leave all the work to a template', () => {
  expect(order(graphOf([], context))).toBe(DIAGNOSIS);
  expect(faultsOf([])).toEqual(['invalid-plan@']);
});

test("a group that lists the model's final does not miss it", () => {
  const steps = [sequential('all', [call('lookup'), { id: 'mine', kind: 'final' }])];
  expect(order(graphOf(steps, context))).toBe(`lookup | ${DIAGNOSIS}`);
});
