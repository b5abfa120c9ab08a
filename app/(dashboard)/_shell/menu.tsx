import clsx from 'clsx';
import { Keyboard, Tv, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { UserMenu } from '@/app/_access/user-menu';
import { useMeta } from '@/app/_data/use-api';
import { Button } from '@/app/_ui/button';
import { Modal } from '@/app/_ui/dialog';
import { Segmented } from '@/app/_ui/form';
import { Link } from '@/app/_ui/link';
import { setTheme, type Theme, toTheme } from '@/app/_ui/theme';
import { MAIN_PLACES, MENU_PLACES, type NavLink, WALL_HREF } from './nav-links';
import { closeOverlay, overlay } from './overlay-store';

const ITEM = 'flex h-11 items-center gap-2.5 rounded-md px-2.5 hover:bg-sunken lg:h-8';
const GROUP = 'grid grid-cols-2 border-b p-1.5 lg:grid-cols-1';

const THEME_OPTIONS = [
  { value: 'system', label: 'System' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
] as const;

function Item({ href, label, icon: Icon }: Omit<NavLink, 'key'>): ReactNode {
  return (
    <Link href={href} onClick={closeOverlay} className={ITEM}>
      <Icon aria-hidden className="size-4 text-muted" />
      {label}
    </Link>
  );
}

const items = (places: NavLink[]): ReactNode =>
  places.map(({ href, label, icon }) => <Item key={href} href={href} label={label} icon={icon} />);

export function Menu(): ReactNode {
  const [theme, showTheme] = useState(() => toTheme(document.documentElement.dataset.theme));
  const version = useMeta()?.version;
  const choose = (next: Theme): void => {
    setTheme(next);
    showTheme(next);
  };
  return (
    <Modal
      label="Menu"
      onClose={closeOverlay}
      className={clsx(
        'mt-auto w-full max-w-none rounded-t-xl pb-[env(safe-area-inset-bottom)]',
        'lg:mt-13 lg:mr-[max(1.5rem,calc(50vw-38.5rem))] lg:ml-auto lg:w-72 lg:rounded-xl lg:backdrop:bg-transparent',
      )}
    >
      <UserMenu />
      <nav aria-label="More pages">
        <div className={clsx(GROUP, 'lg:hidden')}>{items(MAIN_PLACES.filter((link) => !link.thumb))}</div>
        <div className={GROUP}>{items(MENU_PLACES)}</div>
      </nav>
      <div className={GROUP}>
        <Item href={WALL_HREF} label="Wall display" icon={Tv} />
        <button type="button" className={ITEM} onClick={() => overlay.set('help')}>
          <Keyboard aria-hidden className="size-4 text-muted" />
          Shortcuts
        </button>
      </div>
      <div className="flex items-center gap-2 py-2.5 pr-4 pl-3">
        <Segmented label="Theme" value={theme} options={THEME_OPTIONS} onChange={choose} />
        <span className="ml-auto text-muted text-xs">{version && `v${version}`}</span>
        <Button icon={X} aria-label="Close" onClick={closeOverlay} className="lg:hidden" />
      </div>
    </Modal>
  );
}
