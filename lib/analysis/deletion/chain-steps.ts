import type { Chain, ChainStep, Terminating } from '../../api/deletion';
import type { Ref } from '../../api/ref';
import { refKey, toRef } from '../../flux/ref';
import { groupBy } from '../../formats/collections';
import { safeDiagnosis } from './finalizer-removal-command';

const MAX_STEPS = 30;
const MAX_DEPTH = 10;

function outline(id: string, members: [Terminating, ...Terminating[]], wanted: string | undefined): Chain {
  const byUid = new Map(members.map((member) => [member.uid, member]));
  const held = new Set(members.flatMap(({ heldBy }) => heldBy.map(({ uid }) => uid)));
  const wantedFirst = (a: Ref, b: Ref): number => Number(refKey(b) === wanted) - Number(refKey(a) === wanted);
  // Links are cut at 100, so an object with none of its own may only seem to be a top.
  const tops = members.filter(({ uid }) => !held.has(uid)).sort((a, b) => b.heldBy.length - a.heldBy.length);
  const steps: ChainStep[] = [];
  const shown = new Set<Terminating>();
  const asked = members.find((member) => refKey(member) === wanted);

  function visit(item: Terminating, depth: number, relation: string | null): void {
    if (shown.has(item) || (shown.size >= MAX_STEPS && item !== asked)) return;
    shown.add(item);
    const { group, since, advice: finalizers, heldBy } = item;
    steps.push({
      ...toRef(item),
      group,
      depth,
      relation,
      since,
      finalizers,
      blocker: item.blockedBy.length + heldBy.length === 0,
    });
    for (const link of depth < MAX_DEPTH ? heldBy.toSorted(wantedFirst) : []) {
      const next = link.uid && byUid.get(link.uid);
      if (next) visit(next, depth + 1, link.relation);
      else
        steps.push({
          ...toRef(link),
          depth: depth + 1,
          relation: link.relation,
          since: null,
          finalizers: [],
          blocker: !link.uid,
        });
    }
  }
  // Objects that wait for each other have no top.
  for (const start of tops.length > 0 ? tops : members) visit(start, 0, null);
  if (asked) visit(asked, 0, null);

  const [oldest] = members;
  const top = tops[0] ?? oldest;
  return {
    id,
    cluster: oldest.cluster,
    stuck: members.some(({ stuck }) => stuck),
    stale: members.some(({ stale }) => stale),
    since: oldest.since,
    diagnosis: safeDiagnosis(top),
    message: top.message,
    steps,
    omitted: members.length - shown.size,
  };
}

/** Terminating objects, oldest first, as chains to draw: the one with the wanted object, then the stuck. */
export function outlineChains(items: Terminating[], wanted?: string): Chain[] {
  const mentions = ({ steps }: Chain): number => Number(steps.some((step) => refKey(step) === wanted));
  return [...groupBy(items, ({ cluster, chain }) => [`${cluster} ${chain}`]).values()]
    .flatMap(([first, ...rest]) => (first ? outline(first.chain, [first, ...rest], wanted) : []))
    .sort((a, b) => mentions(b) - mentions(a) || Number(b.stuck) - Number(a.stuck) || a.since.localeCompare(b.since));
}
