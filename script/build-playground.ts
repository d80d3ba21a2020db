import { existsSync, globSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { build } from 'esbuild';
import { GRAPH_STYLE } from '../src/render/svg/style.ts';
import { PAGE_STYLE } from '../src/render/theme.ts';

/** Bundles playground/ into static files, and leaves writing them to the caller. */
export function buildPlayground(root: string, outdir: string) {
  return build({
    absWorkingDir: root,
    entryPoints: ['index.html', 'icon.svg', 'playground.css', 'playground.ts'].map((name) => `playground/${name}`),
    loader: { '.html': 'copy', '.svg': 'copy' },
    banner: { css: PAGE_STYLE + GRAPH_STYLE },
    define: { EXAMPLES: JSON.stringify(readExamples(join(root, 'examples'))) },
    outdir,
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2024',
    metafile: true,
    write: false,
  });
}

/** Each plan in examples/, with the catalog and context beside it. The first is the one that the page opens with. */
function readExamples(folder: string) {
  const read = (path: string) => (existsSync(join(folder, path)) ? readFileSync(join(folder, path), 'utf8') : '');
  const examples = globSync('*/*plan.json', { cwd: folder }).map((path) => ({
    name: [dirname(path), basename(path).replace(/-?plan\.json$/, '')].filter(Boolean).join(', '),
    plan: read(path),
    catalog: read(join(dirname(path), 'catalog.json')),
    context: read(join(dirname(path), 'context.json')),
  }));
  const place = ({ name }: { name: string }) => (name.startsWith('refund') ? '' : '~') + name;
  return examples.sort((a, b) => (place(a) < place(b) ? -1 : 1));
}
