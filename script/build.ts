// Bundles the package into dist/. `npm run build` adds the types.
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build, type Metafile } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { buildPlayground } from './build-playground.ts';
import { ENTRY_POINTS } from './entry-points.ts';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');

/** What a compile loads. Finding its hundreds of files takes longer than compiling, so the command holds a copy. */
const INLINED =
  /^(@bufbuild\/protobuf|@cfworker\/json-schema|@connectrpc\/.*|fastest-levenshtein|jsonc-parser|lru-cache|re2js|zod)$/;

const shared = {
  absWorkingDir: root,
  outdir: dist,
  bundle: true,
  splitting: true,
  platform: 'node',
  format: 'esm',
  target: 'node22',
  write: false,
} satisfies BuildOptions;

const [library, command, playground] = await Promise.all([
  build({ ...shared, entryPoints: ENTRY_POINTS, packages: 'external' }),
  build({
    ...shared,
    entryPoints: { condor: 'src/cli/main.ts' },
    chunkNames: 'condor-[name]-[hash]',
    external: Object.keys(manifest.dependencies).filter((name) => !INLINED.test(name)),
    mainFields: ['module', 'main'],
    metafile: true,
  }),
  buildPlayground(root, join(dist, 'playground')),
]);

function licenses(inputs: Metafile['inputs']): string {
  const names = new Set(
    Object.keys(inputs).flatMap((path) => /(?<=node_modules\/)(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
  );
  const notices = [...names].sort().map((name) => {
    const folder = join(root, 'node_modules', name);
    const { version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    return `${name} ${version} (${license})\n\n${file === undefined ? '' : readFileSync(join(folder, file), 'utf8')}`;
  });
  return ['The condor command and its playground hold copies of these packages.\n', ...notices].join('\n');
}

/** Another `script/condor` may be reading the file, so it is replaced in one step. */
function replace(path: string, contents: string | Uint8Array, mode = 0o644): void {
  writeFileSync(`${path}.${process.pid}`, contents, { mode });
  renameSync(`${path}.${process.pid}`, path);
}

mkdirSync(join(dist, 'playground'), { recursive: true });
replace(join(dist, 'THIRD-PARTY-LICENSES'), licenses({ ...command.metafile.inputs, ...playground.metafile.inputs }));
// The command goes last: its age is what tells script/condor that the build is current.
const bin = join(root, manifest.bin.condor);
const files = [...library.outputFiles, ...command.outputFiles, ...playground.outputFiles];
for (const { path, contents } of files) if (path !== bin) replace(path, contents);
for (const { path, contents } of files) if (path === bin) replace(path, contents, 0o755);
