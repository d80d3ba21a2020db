import { Validator } from '@cfworker/json-schema';
import { canonicalJson, type Json } from '../expression/json.ts';

export interface SchemaFault {
  /** A JSON Pointer into the value. */
  readonly path: string;
  readonly message: string;
}

export class ToolSchema {
  readonly #schema: Json;
  readonly name: string;
  #json: string | undefined;
  #validator: Validator | undefined;

  constructor(schema: Json, name = 'The schema') {
    this.#schema = schema;
    this.name = name;
  }

  get json(): string {
    this.#json ??= canonicalJson(this.#schema);
    return this.#json;
  }

  faults(value: Json): SchemaFault[] {
    this.#validator ??= new Validator(JSON.parse(this.json), { formatAssertions: false });
    const { errors } = this.#validator.validate(value);
    return errors.map((unit) => ({ path: decodeURI(unit.instanceLocation.slice(1)), message: unit.error }));
  }
}
