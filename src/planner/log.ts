import { type Diagnostic, Severity } from '../gen/condor/v1/diagnostic_pb.ts';

/** A pino logger is one. No user's or model's text is passed to it. */
export interface Logger {
  info(fields: object, event: string): unknown;
  warn(fields: object, event: string): unknown;
}

/** By code alone: a diagnostic's message, step and path all hold what the model wrote. */
export function logNotes(logger: Logger | undefined, diagnostics: readonly Diagnostic[]): void {
  const codes = diagnostics.filter(({ severity }) => severity === Severity.WARNING).map(({ code }) => code);
  if (codes.length > 0) logger?.warn({ codes }, 'plan.validate.structure');
  const edges = diagnostics.filter(({ code }) => code === 'input-ref-dependency').length;
  if (edges > 0) logger?.info({ edges }, 'plan.normalize.input-ref-dependency');
}
