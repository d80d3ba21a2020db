export const DIAGNOSIS_FLOW = 'diagnosis-engine';

export const CLINICAL_GUARDRAIL =
  'This is a clinical matter. You support a clinician and do not replace one: give no diagnosis or dose as certain, and invent no finding, history or source. Put signs of an emergency first. Say what is unknown. Repeat no more of a patient’s identifying details than the task needs.';

export interface MedicalSignals {
  /** The flow's default. */
  readonly medicalMode?: boolean | undefined;
  readonly flowKey?: string | undefined;
  readonly sessionMedicalMode?: boolean | undefined;
  readonly candidateToolIds?: readonly string[] | undefined;
}

/** The one place where medical mode is decided. Any signal turns it on, and none turns it off. */
export function deriveMedicalMode(signals: MedicalSignals, planToolIds: Iterable<string> = []): boolean {
  if (signals.medicalMode || signals.sessionMedicalMode || signals.flowKey === DIAGNOSIS_FLOW) return true;
  return [...(signals.candidateToolIds ?? []), ...planToolIds].some(isClinicalTool);
}

const CLINICAL =
  '(?:in|out)?patients?|medications?|medicines?|medical|clinical|prescriptions?|prescribe|allerg(?:y|ies)|diagnos[ei]s|immuni[sz]ations?|vaccinations?|pharmacy|drugs?|symptoms?|careplans?|dosages?|diagnostic ?reports?|vital ?signs?|health ?records?|fhir|ehr|hl7|icd|rxnorm|snomed|loinc';
// These also name weather, contracts and databases, so they count only as what a tool is about.
const SOMETIMES_CLINICAL = 'conditions?|observations?|encounters?|procedures?|labs?|vitals|referrals?';
const VERB = 'get|list|read|search|find|fetch|lookup|add|create|record|order|update|write|delete|remove';

const EVERYDAY = / (?:(?:weather|road|terms and) conditions?|(?:stored|db|sql)(?: \.)? procedures?|eleven labs)(?= )/g;

const ANY_PART = new RegExp(`${CLINICAL}|${SOMETIMES_CLINICAL}|diagnostic|vital|health`, 'i');
const CLINICAL_WORDS = new RegExp(
  ` (?:${CLINICAL}) |^ (?:(?:${VERB}) )?(?:${SOMETIMES_CLINICAL}) | (?:${SOMETIMES_CLINICAL}) (?:\\.|${VERB}) | (?:${VERB}) (?:encounters?|vitals|lab results?) `,
);

function isClinicalTool(id: string): boolean {
  if (!ANY_PART.test(id)) return false;
  const words = id.match(/[A-Z]+7?(?![a-z])|[A-Z]?[a-z]+7?|\./g) ?? [];
  return CLINICAL_WORDS.test(` ${words.join(' ').toLowerCase()} `.replace(EVERYDAY, ' other'));
}
