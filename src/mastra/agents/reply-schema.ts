import { Validator } from '@cfworker/json-schema';
import type { Json } from '../../expression/json.ts';

/** What is wrong with a value by a JSON Schema; empty if nothing. */
export function schemaFaults(schemaJson: string, value: Json): string {
  const { errors } = new Validator(JSON.parse(schemaJson || '{}'), '2020-12').validate(value);
  return errors.map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`).join(' ');
}
