import { writeFileSync } from 'node:fs';
import { CONFORMANCE, casesOf, compileCase, TOPICS } from '../test/support/conformance-cases.ts';

for (const topic of TOPICS) {
  // One graph a line, so that a change shows which cases it touches.
  const lines = casesOf(topic).map((one) => `${JSON.stringify(one.name)}: ${JSON.stringify(compileCase(one))}`);
  writeFileSync(new URL(`graphs/${topic}.json`, CONFORMANCE), `{\n${lines.join(',\n')}\n}\n`);
}
