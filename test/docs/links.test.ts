import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/condor.ts';

const PAGES = globSync(['README.md', '{docs,conformance,examples/*,clients/*,test/*}/*.md'], { cwd: ROOT });

const proseOf = (path) => readFileSync(path, 'utf8').replace(/^(`{3,}).*?^\1$/gms, '');

/** As GitHub makes them. */
const anchorsOf = (path) =>
  [...proseOf(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

const linksOf = (page) =>
  [
    ...proseOf(join(ROOT, page))
      .replace(/`[^`\n]*`/g, '')
      .matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g),
  ].map(([written, file, anchor]) => ({ written, anchor, path: join(ROOT, file ? join(dirname(page), file) : page) }));

test.each(PAGES)('the links in %s lead somewhere', (page) => {
  const broken = linksOf(page).filter(
    ({ path, anchor }) => !existsSync(path) || (anchor !== undefined && !anchorsOf(path).includes(anchor)),
  );
  expect(broken.map(({ written }) => written)).toEqual([]);
});

test('the README links to every page of the docs', () => {
  const linked = linksOf('README.md').map(({ path }) => path);
  expect(globSync(join(ROOT, 'docs/*.md')).filter((path) => !linked.includes(path))).toEqual([]);
});
