import { LRUCache } from 'lru-cache';
import semver from 'semver';
import type { Ref } from '../../api/ref';
import type { FluxObject } from '../../flux/object';
import { refKey, toRef } from '../../flux/ref';
import { repositoryKey } from '../../flux/repository-url';
import { parseChartVersion } from '../../flux/revision';
import { storedAtOf } from './fetch-log';

export interface Pulled {
  ref: Ref;
  version: string;
  storedAt: number | null;
}

const plain = (version: string): string | null => semver.valid(parseChartVersion(version).version, { loose: true });

/** Parsing versions is the dearest step of a release's lag, and a fleet has few distinct ones. */
function memoised<T>(judge: (a: string, b: string) => T): (a: string, b: string) => T {
  const cache = new LRUCache<string, [T]>({ max: 2000 });
  return (a, b) => {
    const key = `${a.length} ${a}${b}`;
    const result = cache.get(key) ?? [judge(a, b)];
    cache.set(key, result);
    return result[0];
  };
}

/** Negative, zero or positive; null unless both are semantic versions. */
export const compareVersions = memoised((a, b): number | null => {
  const [first, second] = [plain(a), plain(b)];
  return first && second ? semver.compare(first, second) : null;
});

/** Null for a range that is written in a way that only Helm reads. */
export const satisfies = memoised((version, range): boolean | null => {
  const [parsed, wanted] = [plain(version), semver.validRange(range.replaceAll(',', ' '), { loose: true })];
  if (!parsed || !wanted) return null;
  // Helm and this library differ on which ranges admit a prerelease, so one is judged by an exact version only.
  if (semver.prerelease(parsed) && !semver.valid(wanted)) return null;
  return semver.satisfies(parsed, wanted);
});

/** HelmCharts that ask one repository for the same chart and range should all come to hold the highest version. */
export class HighestChartVersions {
  private readonly groups = new Map<string, { members: Map<string, Pulled>; highest: Pulled | null }>();
  private readonly noted = new Map<string, { group: string; chart: FluxObject; repository: FluxObject }>();

  /** `changed` hears of the charts whose group has a new highest version. */
  constructor(private readonly changed: (charts: Ref[]) => void) {}

  /** Notes what this chart holds, and gives the highest version among its peers. */
  highest(chart: FluxObject, repository: FluxObject): Pulled | null {
    const key = refKey(chart);
    const noted = this.noted.get(key);
    if (noted?.chart === chart && noted.repository === repository) return this.groups.get(noted.group)?.highest ?? null;
    const { chart: name, version: range } = chart.source ?? {};
    const group = `${repositoryKey(repository.source?.url ?? '')} ${name} ${range ?? '*'}`;
    if (noted && noted.group !== group) this.forget(chart);
    this.noted.set(key, { group, chart, repository });
    const { revision: version } = chart;
    const fits = version !== null && satisfies(version, range ?? '*') === true;
    return this.put(group, key, fits ? { ref: toRef(chart), version, storedAt: storedAtOf(chart) } : null);
  }

  forget(chart: Ref): void {
    const key = refKey(chart);
    const group = this.noted.get(key)?.group;
    this.noted.delete(key);
    if (group !== undefined) this.put(group, key, null);
  }

  private put(name: string, key: string, pulled: Pulled | null): Pulled | null {
    const group = this.groups.get(name) ?? { members: new Map<string, Pulled>(), highest: null };
    const before = group.highest;
    const wasHighest = before !== null && group.members.get(key) === before;
    if (pulled) group.members.set(key, pulled);
    else group.members.delete(key);
    if (wasHighest) group.highest = null;
    for (const candidate of wasHighest ? group.members.values() : pulled ? [pulled] : []) {
      if (!group.highest || isHigher(candidate, group.highest)) group.highest = candidate;
    }
    if (group.members.size > 0) this.groups.set(name, group);
    else this.groups.delete(name);
    if (before && before.version !== group.highest?.version)
      this.changed([...group.members.values()].map(({ ref }) => ref));
    return group.highest;
  }
}

/** Of two that hold one version, the first to pull it tells since when it exists. */
function isHigher(a: Pulled, b: Pulled): boolean {
  const order = a.version === b.version ? 0 : compareVersions(a.version, b.version);
  return order ? order > 0 : (a.storedAt ?? 0) < (b.storedAt ?? 0);
}
