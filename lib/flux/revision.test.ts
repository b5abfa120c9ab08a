import fc from 'fast-check';
import { expect, it } from 'vitest';
import { commitUrl, repositoryKey } from './repository-url';
import {
  commitOf,
  labelRevision,
  originCommitOf,
  parseChartVersion,
  parseRevision,
  pastedCommit,
  sameRevision,
} from './revision';

const SHA = '1a2b3c4d5e6f708192a3b4c5d6e7f8091a2b3c4d';
const DIGEST = 'ab'.repeat(32);

it.each([
  [`main@sha1:${SHA}`, 'main@1a2b3c4', SHA],
  [`refs/heads/main@sha1:${SHA}`, 'main@1a2b3c4', SHA],
  [`team/a@b@sha1:${SHA}`, 'team/a@b@1a2b3c4', SHA],
  [`sha1:${SHA}`, '1a2b3c4', SHA],
  [`release/1.x/${SHA}`, 'release/1.x@1a2b3c4', SHA],
  [`HEAD/${SHA}`, '1a2b3c4', SHA],
  [`latest@sha256:${DIGEST}`, 'latest@abababa', null],
  [`sha256:${DIGEST}`, 'abababa', null],
  ['1.2.3+1a2b3c4d5e6f', '1.2.3+1a2b3c4d5e6f', null],
])('reads %s', (revision, label, commit) => {
  expect([labelRevision(revision), commitOf(revision)]).toEqual([label, commit]);
});

it('gives back any ref', () => {
  const roundTrip = fc.property(fc.string({ minLength: 1 }), (ref) => {
    expect(parseRevision(`${ref}@sha1:${SHA}`)).toEqual({ ref, algorithm: 'sha1', hash: SHA });
  });
  fc.assert(roundTrip, { seed: 1 });
});

it('compares revisions whatever their spelling', () => {
  expect(sameRevision(`main/${SHA}`, `refs/heads/main@sha1:${SHA}`)).toBe(true);
  expect([sameRevision('1.0.0', '1.0.1'), sameRevision(null, null)]).toEqual([false, false]);
});

it('finds the commit in an origin and in a chart version', () => {
  expect([`main@sha1:${SHA}`, `built from ${SHA.toUpperCase()} by CI`, DIGEST].map(originCommitOf)).toEqual([
    SHA,
    SHA,
    null,
  ]);
  expect(parseChartVersion('1.2.3_1a2b3c4d5e6f.4')).toEqual({ version: '1.2.3', hash: '1a2b3c4d5e6f' });
  expect(parseChartVersion('1.2.3+4').hash).toBeNull();
});

it.each([
  [` ${SHA.toUpperCase()}\n`, SHA],
  ['main@1a2b3c4', '1a2b3c4'],
  [`main@sha1:${SHA}`, SHA],
  [`https://github.com/example/infra/commit/${SHA}#diff-1`, SHA],
  ['https://github.com/example/infra/pull/12/commits/1a2b3c4', '1a2b3c4'],
  [`https://gitlab.com/a/b/-/merge_requests/3/diffs?commit_id=${SHA}`, SHA],
  ['https://github.com/example/infra/pull/1234', null],
  ['podinfo', null],
  ['--all', null],
])('takes a commit out of %j', (text, commit) => expect(pastedCommit(text)).toBe(commit));

it.each([
  [
    'github.com/example/infra',
    'https://GitHub.com/Example/infra.git/',
    'ssh://git@github.com:22/example/infra',
    'git@github.com:example/infra.git',
    'ssh://git@ssh.github.com:443/example/infra',
    'https://user:token@github.com/example/infra',
  ],
  [
    'dev.azure.com/org/proj/_git/infra',
    'https://org@dev.azure.com/org/proj/_git/infra',
    'ssh://git@ssh.dev.azure.com/v3/org/proj/infra',
    'https://org.visualstudio.com/proj/_git/infra',
  ],
  [
    'git.example.com/ops/infra',
    'https://git.example.com/scm/ops/infra.git',
    'ssh://git@git.example.com:7999/ops/infra.git',
  ],
])('knows %s under every spelling', (key, ...spellings) => {
  expect(spellings.map(repositoryKey)).toEqual(spellings.map(() => key));
});

it.each([
  ['git@github.com:Example/infra.git', `https://github.com/Example/infra/commit/${SHA}`],
  ['ssh://git@gitlab.example.com:2222/a/b/c', `https://gitlab.example.com/a/b/c/-/commit/${SHA}`],
  ['http://u:p@gitea.example.com:3000/a/b.git', `http://gitea.example.com:3000/a/b/commit/${SHA}`],
  ['oci://registry.example.com/a/b', null],
  ['/srv/git/infra', null],
])('links a commit of %s', (url, link) => expect(commitUrl(url, SHA)).toBe(link));
