/** Beginnings and ids that many cases share. */
import { isDeepStrictEqual } from 'node:util';
import { expect } from 'vitest';
import type { Expected } from '../support/answers';
import type { Driver } from '../support/driver';
import { deployment, helmRelease, image, object, yaml } from '../support/manifests';

export const SOURCE = 'GitRepository/infra';
export const APPS = 'Kustomization/apps';
export const RELEASE = 'HelmRelease/web';
export const WEB = 'Deployment/web';
export const APPLIED = 'ReconciliationSucceeded';
export const WITH_SOURCE = { withSource: true };
/** Headway finds leftovers and opt-outs by scanning the cluster. */
export const SCANNING = { sweepInterval: '1s' };

export const web = (tag: string) => ({ 'apps/web.yaml': yaml(deployment('web', image(tag))) });
export const release = (spec: Record<string, unknown> = {}) => ({ 'apps/web.yaml': yaml(helmRelease('web', spec)) });

/** A first commit, applied by the Kustomization `apps`. Gives its SHA. */
export async function deliver(t: Driver, files: Record<string, string>, spec: object = {}, source: object = {}) {
  const sha = await t.push('Begin', files);
  await t.addGitRepository(source);
  await t.addKustomization('apps', spec);
  return sha;
}

/** As `deliver`, of the release `web`, whose first run ends with this reason. */
export async function deliverRelease(t: Driver, files: Record<string, string>, reason = 'InstallSucceeded') {
  await t.addHelmRepository();
  const sha = await deliver(t, files);
  await t.onCluster(async ({ clusters }) => {
    for (const cluster of clusters) await cluster.reaches(RELEASE, reason);
  });
  return sha;
}

/** Pushes a commit, has folly fetch it, and waits for `apps` to apply it. Gives its SHA. */
export async function change(t: Driver, subject: string, files: Record<string, string | null>) {
  const sha = await t.push(subject, files);
  await t.fetch(({ folly }) => folly.reaches(APPS, APPLIED, sha));
  return sha;
}

/** That an object has this warning, with a remedy, and beside it only `others`. */
export const warns = (id: string, code: string, summary: RegExp, others: string[] = []): Expected => ({
  objects: {
    [id]: {
      warnings: expect.toSatisfy((codes: string[]) => isDeepStrictEqual(new Set(codes), new Set([code, ...others]))),
      findings: { [code]: { summary: expect.stringMatching(summary), remedy: expect.any(String) } },
    },
  },
  verdict: 'attention',
});

/** Has Kustomization apps read the repository's apps folder through an ArtifactGenerator. */
export async function deliverThroughGenerator(t: Driver) {
  await t.onCluster(async ({ folly }) => {
    const sources = [{ alias: 'infra', kind: 'GitRepository', name: 'infra' }];
    const artifacts = [{ name: 'apps', copy: [{ from: '@infra/apps/**', to: '@artifact/apps/' }] }];
    await folly.apply(object('ArtifactGenerator', 'apps', { spec: { sources, artifacts } }));
    await folly.reaches('ArtifactGenerator/apps', 'Succeeded');
  });
  await t.addKustomization('apps', { sourceRef: { kind: 'ExternalArtifact', name: 'apps' } });
}
