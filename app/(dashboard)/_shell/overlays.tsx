import type { ReactNode } from 'react';
import { useStore } from '@/app/_data/store';
import { HelpSheet } from './help-sheet';
import { Menu } from './menu';
import { overlay } from './overlay';
import { Palette } from './palette';

const OVERLAYS = { palette: Palette, menu: Menu, help: HelpSheet };

export function Overlays(): ReactNode {
  const open = useStore(overlay);
  const Overlay = open && OVERLAYS[open];
  return Overlay && <Overlay />;
}
