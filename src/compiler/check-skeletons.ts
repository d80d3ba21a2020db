import { TEMPLATES, type Template } from '../templates/templates.ts';
import { normalize } from './operations.ts';

/** Throws unless each template is a sound plan by itself, in need of no repair. For a host to call at start-up. */
export function assertSkeletonsValid(
  templates: readonly Pick<Template, 'id' | 'steps'>[] = TEMPLATES,
  catalog?: unknown,
): void {
  const faults = templates.flatMap(({ id, steps }) =>
    normalize({ plan: { steps }, catalog }).diagnostics.map(
      ({ code, stepId, message }) => `${id}, step "${stepId}": [${code}] ${message}`,
    ),
  );
  if (faults.length > 0) throw new Error(`Templates are faulty:\n${faults.join('\n')}`);
}
