import type { ReactNode } from 'react';
import { useStore } from '@/app/_data/store';
import { Dialog } from '@/app/_ui/dialog';
import { Checkbox } from '@/app/_ui/form';
import { Keys } from '@/app/_ui/kbd';
import { singleKeys } from './keyboard-shortcuts';
import { NAV_LINKS } from './nav-links';
import { closeOverlay } from './overlay-store';

const GROUPS: Record<string, [label: string, keys: string][]> = {
  Anywhere: [
    ['Command palette', '⌘/Ctrl K'],
    ['Search this page', '/'],
    ['Next row', 'j'],
    ['Previous row', 'k'],
    ['Open the row', 'Enter'],
    ['Pin this object', 'p'],
    ['Close', 'Esc'],
    ['This sheet', '?'],
  ],
  'Go to': [
    ...NAV_LINKS.flatMap(({ label, key }): [string, string][] => (key ? [[label, `g ${key}`]] : [])),
    ['Wall display', 'g w'],
  ],
};

export function HelpSheet(): ReactNode {
  const enabled = useStore(singleKeys);
  return (
    <Dialog onClose={closeOverlay} title="Keyboard shortcuts">
      <div className="grid gap-x-8 gap-y-4 sm:grid-cols-2">
        {Object.entries(GROUPS).map(([title, rows]) => (
          <section key={title}>
            <h3 className="mb-1 font-medium text-muted text-xs">{title}</h3>
            <dl>
              {rows.map(([label, keys]) => (
                <div key={label} className="flex items-center justify-between gap-3 py-1">
                  <dt>{label}</dt>
                  <dd className="flex">
                    <Keys>{keys}</Keys>
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <Checkbox checked={enabled} onChange={(event) => singleKeys.set(event.target.checked)}>
        Use shortcuts that need no modifier key
      </Checkbox>
    </Dialog>
  );
}
