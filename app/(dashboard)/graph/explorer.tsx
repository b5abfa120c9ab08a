import { Crosshair, X } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useEffect, useMemo, useState } from 'react';
import { clusterHref } from '@/app/_data/href';
import { Button, ButtonLink } from '@/app/_ui/button';
import { Chip, Segmented } from '@/app/_ui/form';
import { Notice } from '@/app/_ui/notice';
import { Loading } from '@/app/_ui/states';
import { STATUSES } from '@/app/_ui/status';
import type { Graph, GraphNode } from '@/lib/api/graph';
import { plural } from '@/lib/formats/plural';
import { Finder, matcher } from './finder';
import { Inspector } from './inspector';
import { Legend } from './legend';
import { lineageOf, type Network, networkOf, troubledIn } from './network';
import type { Stage } from './object-node';
import { useGraphParams, withoutCluster } from './params';
import { MAX_DRAWN, sceneOf, type View } from './scene';
import { useDrawing } from './use-drawing';

const loadCanvas = () => import('./canvas');
const Canvas = lazy(loadCanvas);

const VIEW_OPTIONS: { value: View | 'focus'; label: string }[] = [
  { value: 'trouble', label: 'Trouble' },
  { value: 'outline', label: 'Outline' },
  { value: 'all', label: 'All' },
];

/** The trouble of one moment, and the node that most deserves the middle of the screen. */
function survey(network: Network): { troubled: Set<string>; worst: string | null } {
  const troubled = troubledIn(network);
  const severity = ({ status }: GraphNode): number => (status === 'missing' ? 0 : STATUSES.indexOf(status));
  const ranked = network.nodes
    .filter(({ id }) => troubled.has(id))
    .sort((a, b) => b.holdsUp - a.holdsUp || severity(a) - severity(b));
  return { troubled, worst: ranked[0]?.id ?? null };
}

interface ExplorerProps {
  graph: Graph;
  cluster: string;
}

/** Two cells of the page's grid: the tools, and the graph with its notices. */
export function Explorer({ graph, cluster }: ExplorerProps): ReactNode {
  const [params, set] = useGraphParams();
  const network = useMemo(() => networkOf(graph), [graph]);
  const find = (key: string | null): GraphNode | undefined =>
    key ? network.byId.get(`${cluster}/${withoutCluster(key)}`) : undefined;
  const [focused, chosen] = [find(params.focus), find(params.selected)];
  const [focus, selected] = [focused?.id ?? null, chosen?.id ?? null];

  // What is drawn is decided when the question is put. Later trouble is announced, and moves nothing unasked.
  const asked = `${params.view} ${focus}`;
  const [basis, setBasis] = useState(() => ({ asked, round: 0, ...survey(network) }));
  const redraw = (): void => setBasis({ asked, round: basis.round + 1, ...survey(network) });
  if (basis.asked !== asked) redraw();
  const view = basis.troubled.size === 0 && params.view !== 'all' ? 'outline' : (params.view ?? 'trouble');
  const anchor = focus ?? basis.worst;
  const opened = useMemo(() => params.open.map((key) => `${cluster}/${key}`), [cluster, params.open]);
  const scene = useMemo(
    () => sceneOf(network, { view, focus, opened, anchor, troubled: basis.troubled }),
    [network, view, focus, opened, anchor, basis],
  );
  const drawing = useDrawing(`${asked} ${basis.round}`, scene);
  useEffect(() => void loadCanvas(), []);

  const stage = useMemo((): Stage => {
    const keys = opened.map(withoutCluster);
    return {
      network,
      opened,
      selected,
      folds: scene.folds,
      troubled: troubledIn(network),
      lineage: selected ? lineageOf(network, selected) : null,
      matches: matcher(params.q),
      select: (id) => set({ selected: id && withoutCluster(id) }),
      focus: (id) => set({ focus: withoutCluster(id), open: [] }, { history: 'push' }),
      toggleFold: (id) => {
        if (opened.includes(id)) void set({ open: keys.filter((key) => key !== withoutCluster(id)) });
        else if (scene.folds.has(id)) void set({ open: [...keys, withoutCluster(id)] });
      },
    };
  }, [network, scene, opened, selected, params.q, set]);

  const drawn = new Set(scene.ids);
  const unshown = focus ? 0 : [...stage.troubled].filter((id) => !drawn.has(id) && !basis.troubled.has(id)).length;
  const choose = (next: View | 'focus'): void => {
    if (next === 'focus') return;
    redraw();
    void set({ view: next, focus: null, open: [] }, { history: 'push' });
  };
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <Segmented
          label="What to draw"
          value={focus ? 'focus' : view}
          options={VIEW_OPTIONS.slice(stage.troubled.size > 0 || view === 'trouble' ? 0 : 1)}
          onChange={choose}
        />
        {focused && (
          <Chip
            pressed
            aria-label={`Stop focusing on ${focused.name}`}
            onClick={() => set({ focus: null, open: [] }, { history: 'push' })}
            className="max-md:order-last"
          >
            <Crosshair aria-hidden className="size-3" />
            <span className="max-w-56 truncate">{focused.name}</span>
            <X aria-hidden className="size-3" />
          </Chip>
        )}
        <span className="flex-1 max-md:hidden" />
        <Finder nodes={graph.nodes} />
      </div>
      <div className="col-span-full flex min-h-0 flex-col gap-3">
        {graph.nodes.some(({ stale }) => stale) && (
          <Notice
            tone="warn"
            actions={
              <ButtonLink size="sm" href={clusterHref(cluster)}>
                See why
              </ButtonLink>
            }
          >
            {cluster} is not being heard from in full. What is grey is the last known state.
          </Notice>
        )}
        {params.focus && !focused && (
          <Notice>
            {withoutCluster(params.focus)} is not on {cluster}, or you may not see it.
          </Notice>
        )}
        {scene.cut > 0 && (
          <Notice tone="warn">
            Only the nearest {MAX_DRAWN.toLocaleString('en')} objects are drawn, and {scene.cut.toLocaleString('en')}{' '}
            left out. Find one to see what is around it.
          </Notice>
        )}
        <div className="flex min-h-0 flex-1 flex-col overflow-clip rounded-lg border md:flex-row">
          <div className="flex min-h-0 min-w-0 flex-1 flex-col bg-surface">
            <div className="relative isolate min-h-0 flex-1 bg-canvas">
              <Suspense fallback={<Loading />}>
                {drawing ? (
                  <Canvas
                    stage={stage}
                    drawing={drawing}
                    anchor={anchor && drawn.has(anchor) ? anchor : (scene.ids[0] ?? null)}
                  />
                ) : (
                  <Loading />
                )}
              </Suspense>
              <div
                role="status"
                className="absolute inset-x-3 top-3 mx-auto w-fit rounded-lg shadow-float empty:hidden"
              >
                {unshown > 0 && (
                  <Notice
                    tone="bad"
                    actions={
                      <Button size="sm" onClick={redraw}>
                        Redraw
                      </Button>
                    }
                  >
                    {plural(unshown, 'folded object is', 'folded objects are')} now in trouble.
                  </Notice>
                )}
              </div>
            </div>
            <div className={chosen && 'max-xl:hidden'}>
              <Legend drawn={scene.ids.length} total={graph.nodes.length} />
            </div>
          </div>
          {chosen && <Inspector key={chosen.id} node={chosen} stage={stage} />}
        </div>
      </div>
    </>
  );
}
