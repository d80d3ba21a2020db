// Each file in cases/ is a plan, and under it what `condor explain` says of it against catalog.json. The plan and its
// result share a file, so no result can outlive its plan. To add a case, write all that comes before "## Result".
// Then, and after a deliberate change, run `script/test test/golden --update` and read the diff.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { condor, scratchFolder } from '../support/condor.ts';

const CASES = join(import.meta.dirname, 'cases');
const CATALOG = join(import.meta.dirname, 'catalog.json');

const blockUnder = (heading, text) => new RegExp(`^## ${heading}\n+\`{3}\\w*\n(.*?)^\`{3}$`, 'ms').exec(text)?.[1];

test.each(readdirSync(CASES))('%s', async (name) => {
  const [written] = readFileSync(join(CASES, name), 'utf8').split(/^## Result$/m);
  const plan = blockUnder('Plan', written);
  expect(plan, 'A case needs a fenced block under "## Plan".').toBeDefined();

  const cwd = scratchFolder({ plan, context: blockUnder('Context', written) ?? '{}' });
  const { code, stdout, stderr } = await condor(['explain', 'plan', '--catalog', CATALOG, '--context', 'context'], {
    cwd,
  });
  const result = `## Result\n\nExit code ${code}.\n\n\`\`\`text\n${stderr}${stdout}\`\`\`\n`;
  await expect(`${written.trimEnd()}\n\n${result}`).toMatchFileSnapshot(join(CASES, name));
});
