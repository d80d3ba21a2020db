import { describe, expect, test } from 'vitest';
import { deriveMedicalMode, ROLES } from '../../src/index.ts';
import { agent, graphOf, nodeOf } from '../support/plans.ts';

test('there are 13 roles', () => {
  expect([...ROLES.keys()].join(' ')).toBe(
    'intake triage clinician coder researcher summarizer planner reviewer formatter tool-runner referrer documenter correspondent',
  );
});

describe('medical mode', () => {
  test.each([
    { medicalMode: true },
    { flowKey: 'diagnosis-engine', medicalMode: false },
    { sessionMedicalMode: true },
    { candidateToolIds: ['a', 'medication.list'] },
  ])('is turned on by %j', (signals) => expect(deriveMedicalMode(signals)).toBe(true));

  test.each([
    'patient.get',
    'condition.list',
    'ehr_patient_get',
    'getPatientById',
    'FHIRSearch',
    'clinic/Observation.read',
    'mcp__app__condition_create',
    'list_conditions',
    'icd10-lookup',
    'DiagnosticReport.read',
    'get_vital_signs',
    'mcp__epic__list_encounters',
    'weather_conditions_for_patient',
  ])('%s is a clinical tool', (id) => expect(deriveMedicalMode({}, [id])).toBe(true));

  test.each([
    'orders.get',
    'impatient_retry',
    'weather.current_conditions',
    'air_conditioner.set',
    'gitlab.get',
    'label_issue',
    'run_stored_procedure',
    'get_diagnostics',
    'ElevenLabs.speak',
    'terms_and_conditions.get',
    'stored_procedure_list',
    'weather_condition_get',
  ])('%s is not', (id) => expect(deriveMedicalMode({ flowKey: 'support' }, [id])).toBe(false));
});

describe('model tier', () => {
  const model = (id, cents, more?) => ({
    id,
    inputCentsPerMillionTokens: cents,
    outputCentsPerMillionTokens: cents,
    ...more,
  });
  const heavy = model('heavy', 100);
  const gemma = model('gemma-3', 50, { selfHosted: true });
  const lightFor = (models, context?, step?) =>
    nodeOf(graphOf([agent('a', [], step)], { models, ...context }), 'a').kind.value.prompt.lightModelId;

  test.each([
    ['a self-hosted gemma first', [heavy, model('x-mini', 1), gemma], 'gemma-3'],
    ['then a small name', [heavy, model('cheap', 1), model('gemma-hosted', 2), model('x-nano', 9)], 'x-nano'],
    ['then the cheapest: "gemini" is no small name', [heavy, model('gemini-pro', 9), model('cheap', 1)], 'cheap'],
    ['never a dearer one', [heavy, model('x-mini', 101)], ''],
    ['never one that does not chat', [heavy, model('embed-small', 1, { chat: false })], ''],
    ['never one that the prompt does not fit', [heavy, model('x-mini', 1, { contextTokens: 40 })], ''],
    ['never a hosted one of unknown price for a priced one', [heavy, { id: 'x-mini' }], ''],
    ['by name where no price is known', [{ id: 'heavy' }, { id: 'other' }, { id: 'x-lite' }], 'x-lite'],
  ])('%s', (_, models, light) => expect(lightFor(models)).toBe(light));

  test('only up to 4,000 characters of message and history', () => {
    expect(lightFor([heavy, gemma], { userMessage: 'abcd', historyChars: 3996 })).toBe('gemma-3');
    expect(lightFor([heavy, gemma], { userMessage: 'abcde', historyChars: 3996 })).toBe('');
  });

  test('only one that supports what the step needs', () => {
    const models = [
      heavy,
      gemma,
      model('tools', 60, { supportsTools: true }),
      model('json', 70, { supportsStructuredOutput: true }),
    ];
    expect(lightFor(models, {}, { toolIds: ['read'] })).toBe('tools');
    expect(lightFor(models, {}, { outputSchema: { type: 'object' } })).toBe('json');
  });

  test('medical mode never moves a step off a self-hosted model', () => {
    const models = [model('own', 100, { selfHosted: true }), model('x-mini', 1)];
    expect(lightFor(models)).toBe('x-mini');
    expect(lightFor(models, { medicalMode: true })).toBe('');
  });

  test('under a ceiling, never one of unknown price', () => {
    const models = [heavy, { id: 'gemma', selfHosted: true }];
    expect(lightFor(models)).toBe('gemma');
    expect(lightFor(models, { costCeilingCents: 50 })).toBe('');
  });
});
