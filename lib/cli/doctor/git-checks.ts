import { tmpdir } from 'node:os';
import { messageOf } from '../../errors/user-error';
import { redactUrls } from '../../flux/redact';
import { plural } from '../../formats/plural';
import { quote } from '../../formats/shell';
import type { GitLocation } from '../../git/parse-location';
import { openStore } from '../../git/repository-store';
import { gitIn } from '../../git/run-git';
import { type Check, passed } from './check';

const TIMEOUT_MS = 20_000;

/** A remote is only asked for its branches, so no mirror is made or touched. */
async function countBranches(location: GitLocation, signal: AbortSignal): Promise<number> {
  if (!location.local) {
    const listed = await gitIn(tmpdir(), signal)(['ls-remote', '--heads', '--', location.place], {
      timeoutMs: TIMEOUT_MS,
    });
    return listed.toString().split('\n').filter(Boolean).length;
  }
  const store = openStore(location, tmpdir(), signal);
  await store.update();
  return [...(await store.refs()).keys()].filter((ref) => ref.startsWith('refs/heads/')).length;
}

async function checkRepository(location: GitLocation): Promise<Check> {
  const [name, place] = [redactUrls(location.sourceUrl), redactUrls(location.place)];
  try {
    const branches = await countBranches(location, new AbortController().signal);
    if (branches === 0) return { name, level: 'warning', code: 'git-empty', summary: `${place} has no branch` };
    return passed(name, `${plural(branches, 'branch', 'branches')} in ${place}`);
  } catch (error) {
    return {
      name,
      level: 'error',
      code: 'git-unreadable',
      summary: messageOf(error),
      remedy: 'Headway runs git as this user, and git must be able to read it without a prompt. Or correct --git.',
      commands: [`git ls-remote --heads -- ${quote(place)}`],
    };
  }
}

export async function checkGit(locations: GitLocation[]): Promise<Check[]> {
  if (locations.length > 0) return Promise.all(locations.map(checkRepository));
  return [{ name: 'commits', level: 'note', summary: 'not read. With --git, lag is also counted in commits.' }];
}

/** `used` are the keys of the repositories that the clusters' sources fetch. */
export const checkUsed = (locations: GitLocation[], used: string[]): Check[] =>
  locations
    .filter(({ repository }) => !used.includes(repository))
    .map(({ sourceUrl }) => ({
      name: redactUrls(sourceUrl),
      level: 'warning',
      code: 'git-unused',
      summary: "matches no GitRepository's spec.url, so it has no effect.",
      remedy:
        used.length > 0
          ? `Begin --git with the URL of one of these: ${[...new Set(used)].slice(0, 5).join(', ')}.`
          : 'No cluster has a GitRepository.',
    }));
