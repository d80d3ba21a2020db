import type { Plan } from '../plan/schema.ts';

// No step has `dependsOn`, so each waits for, and is shown, everything before it: the model's own steps too.
export const DIAGNOSIS_ENGINE: Plan = {
  steps: [
    {
      id: 'anamnesis',
      kind: 'agent-call',
      role: 'intake',
      prompt:
        'Take the history: the complaint and its course, other symptoms, past conditions, medication and allergies. List what is still unknown.',
    },
    {
      id: 'differential',
      kind: 'agent-call',
      role: 'clinician',
      prompt:
        'Give the differential diagnosis, most likely first, with the findings for and against each, and what must not be missed.',
    },
    {
      id: 'drug-check',
      kind: 'agent-call',
      role: 'clinician',
      prompt:
        'Check the current and the likely medication for interactions, allergies and contraindications. Say so if the medication list is missing.',
    },
    {
      id: 'referral',
      kind: 'agent-call',
      role: 'referrer',
      prompt: 'Say whether the patient should be referred, to whom, how urgently, and why.',
    },
    {
      id: 'documenter',
      kind: 'agent-call',
      role: 'documenter',
      prompt: 'Draft the clinical note: history, assessment, medication check and plan.',
    },
    {
      id: 'final',
      kind: 'final',
      prompt:
        'Give the assessment, any warning about medication, and the advice on referral, with anything urgent first.',
    },
  ],
};
