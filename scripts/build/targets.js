import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fingerprint } from './fingerprint.js';
import { ROOT, step } from './step.js';

/** @typedef {{ isCurrent(): boolean, make(): Promise<void> }} Target */

/** @param {string} path */
const read = (path) => (existsSync(join(ROOT, path)) ? readFileSync(join(ROOT, path), 'utf8') : undefined);

/**
 * @param {string} lockfile
 * @returns {Record<string, { version?: string, optional?: boolean, devOptional?: boolean }>}
 */
const packagesIn = (lockfile) => JSON.parse(read(lockfile) ?? '{}').packages ?? {};

/** @type {Target} */
const dependencies = {
  isCurrent() {
    // npm writes this list last, so an interrupted install has none.
    const installed = packagesIn('node_modules/.package-lock.json');
    return Object.entries(packagesIn('package-lock.json')).every(
      ([path, { version, optional, devOptional }]) =>
        path === '' || (installed[path] ? installed[path].version === version : optional || devOptional),
    );
  },
  make() {
    // Under `npm install --global` and `npm pack`, these would send the install elsewhere or skip it.
    const inherited = /^npm_config_(global|prefix|location|dry_run|omit)$/i;
    const env = { ...process.env };
    for (const name of Object.keys(env)) if (inherited.test(name)) delete env[name];
    const args = ['ci', '--global=false', '--include=dev', '--include=optional', '--ignore-scripts'];
    return step('Installing dependencies', 'npm', args, { env, shell: process.platform === 'win32' });
  },
};

/**
 * A target that Node makes with `args`, and that is current while its inputs are as they were then.
 * @param {{ title: string, args: string[], inputs: string[], stamp: string }} recipe
 * @returns {Target}
 */
function madeByNode({ title, args, inputs, stamp }) {
  const current = () => fingerprint(ROOT, ['package-lock.json', ...inputs]);
  return {
    isCurrent: () => read(stamp) === current(),
    async make() {
      const before = current();
      rmSync(join(ROOT, stamp), { force: true });
      const env = { ...process.env, NODE_ENV: /** @type {const} */ ('production'), NEXT_TELEMETRY_DISABLED: '1' };
      await step(title, process.execPath, args, { env });
      writeFileSync(join(ROOT, stamp), before);
    },
  };
}

const client = madeByNode({
  title: 'Generating the database client',
  args: ['--import', 'tsx', 'prisma/generate.ts'],
  inputs: ['prisma/schema', 'prisma/generate.ts'],
  stamp: 'lib/db/generated/.stamp',
});

const configBanner = () => `// Compiled from next.config.ts, ${fingerprint(ROOT, ['next.config.ts'])}`;

/**
 * Next reads its config at each start, and prefers this file. For TypeScript it would load its compiler, which the
 * image leaves out.
 * @type {Target}
 */
const nextConfig = {
  isCurrent: () => read('next.config.js')?.startsWith(configBanner()) ?? false,
  async make() {
    const { build } = await import('esbuild');
    await build({ entryPoints: [join(ROOT, 'next.config.ts')], outdir: ROOT, banner: { js: configBanner() } });
  },
};

const server = madeByNode({
  title: 'Building the server',
  args: ['scripts/build/bundle.js'],
  inputs: ['lib', 'prisma/migrations', 'package.json', 'scripts/build'],
  stamp: 'dist/.stamp',
});

const pages = madeByNode({
  title: 'Building the pages',
  // Turbopack's output reaches its dependencies through symbolic links, which a package cannot hold.
  args: ['node_modules/next/dist/bin/next', 'build', '--webpack'],
  inputs: [
    'app',
    'lib/api',
    'lib/flux',
    'lib/formats',
    'lib/share/level-colours.ts',
    'next.config.ts',
    'postcss.config.mjs',
    'tsconfig.json',
  ],
  stamp: '.next/.stamp',
});

/** What running the TypeScript sources needs. */
export const SOURCES = [dependencies, client, nextConfig];
export const EVERYTHING = [...SOURCES, server, pages];

/**
 * Makes those that are missing or outdated, in order.
 * @param {Target[]} targets
 */
export async function ensure(targets) {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    console.error(`headway: Node 20.19 or later is needed, and this is ${process.versions.node}.`);
    process.exit(2);
  }
  for (const target of targets) if (!target.isCurrent()) await target.make();
}
