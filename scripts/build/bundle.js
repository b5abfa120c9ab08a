/** Bundles the server and the commands into dist. Each dynamic import, such as the demo, is a file of its own. */
import { readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { main: 'lib/cli/main.ts', rehearse: 'scripts/build/rehearse.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  // Names stay, for stack traces. With no comments the text is ASCII, which V8 keeps in half the memory.
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 160,
  legalComments: 'external',
  // What an install brings is loaded from there; all else is a development dependency, and is bundled.
  external: Object.keys(dependencies),
  banner: {
    js: "import { createRequire as createRequireOfBundle } from 'node:module'; const require = createRequireOfBundle(import.meta.url);",
  },
  logLevel: 'warning',
});
