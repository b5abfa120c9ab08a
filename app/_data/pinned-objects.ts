import type { Ref } from '@/lib/api/ref';
import { sameRef, toRef } from '@/lib/flux/ref';
import { createLocalStorageStore } from './local-storage-store';

/** Each pin is one more request on every change. */
export const MAX_PINS = 12;

const isRefs = (value: unknown): value is Ref[] =>
  Array.isArray(value) &&
  value.every((each) => ['cluster', 'kind', 'namespace', 'name'].every((field) => typeof each?.[field] === 'string'));

export const pins = createLocalStorageStore<Ref[]>('headway-pins', [], isRefs);

/** False if there is no room for another. */
export function togglePin(ref: Ref): boolean {
  const others = pins.get().filter((pin) => !sameRef(pin, ref));
  const wasPinned = others.length < pins.get().length;
  if (!wasPinned && others.length >= MAX_PINS) return false;
  pins.set(wasPinned ? others : [...others, toRef(ref)]);
  return true;
}
