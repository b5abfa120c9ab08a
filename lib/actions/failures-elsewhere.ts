import type { Entry } from '../analysis/view/entry';
import type { FleetView } from '../analysis/view/fleet-view';
import type { Warning } from '../api/cluster';
import { describeRef } from '../flux/ref';
import { commitOf, shortSha } from '../flux/revision';
import { groupBy } from '../formats/collections';
import { nameClusters } from '../formats/plural';
import type { ActionServices } from './step-context';

/** A plan for many objects is checked for this many pairs of a held and a wanted commit. */
const MAX_RANGES = 10;

/** Warns where these objects, by catching up, would get commits that fail on another cluster. */
export async function failuresElsewhere(
  view: FleetView,
  revisions: ActionServices['revisions'],
  entries: Entry[],
): Promise<Warning[]> {
  const byRange = groupBy(entries, ({ object, resource: { lag } }) => {
    const wanted = lag?.behind ? commitOf(lag.wanted) : null;
    return wanted ? [`${wanted} ${commitOf(object.revision) ?? ''}`] : [];
  });
  const warnings: Warning[] = [];
  for (const [range, behind] of [...byRange].slice(0, MAX_RANGES)) {
    const [wanted = '', after] = range.split(' ');
    const { clusters } = await revisions.progress(view, wanted, { after });
    const gets = (name: string): boolean => behind.some(({ object }) => object.cluster === name);
    const here = clusters.filter(({ name, untouched }) => gets(name) && !untouched).map(({ name }) => name);
    const others = clusters.filter(({ name }) => !gets(name));
    // A cluster that has not fetched the newest commit may be failing on an earlier one of the same range.
    const brought = new Set(revisions.commitsBetween(after ?? '', wanted).map(({ sha }) => sha));
    const held = others.flatMap(({ sources }) => sources.flatMap(({ revision }) => commitOf(revision) ?? []));
    for (const sha of here.length > 0 ? new Set([wanted, ...held.filter((each) => brought.has(each))]) : []) {
      const there = sha === wanted ? others : (await revisions.progress(view, sha, { after })).clusters;
      const failing = there.filter(({ name, state }) => state === 'failed' && !gets(name));
      if (failing.length === 0) continue;
      const object = failing[0]?.objects[0];
      const cause = object?.state === 'failed' ? ` ${describeRef(object)}: ${object.summary}` : '';
      const where = nameClusters(failing.map(({ name }) => name));
      const untried = sha === wanted ? '' : ', where the later commits have not been tried';
      const summary = `This brings ${shortSha(sha)} to ${nameClusters(here)}, and that fails on ${where}${untried}.${cause}`;
      warnings.push({ code: 'fails-elsewhere', summary });
      break;
    }
  }
  return warnings;
}
