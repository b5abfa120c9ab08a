import { rmSync } from 'node:fs';
import { bundle } from '../../scripts/build/bundler.js';

/** Before the integration tests. Started from its sources, each of their servers would first compile for seconds. */
export default async function bundleServer() {
  const outdir = `.cache/api-only/${process.pid}`;
  await bundle({ main: 'e2e/support/api-only.ts' }, outdir);
  process.env.E2E_API_ONLY = `${outdir}/main.js`;
  return () => rmSync(outdir, { recursive: true, force: true });
}
