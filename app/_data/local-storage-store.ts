import { createStore, type Store } from './store';

/** A store kept in localStorage and shared by all tabs. Where storage is refused, it lasts as long as the page. */
export function createLocalStorageStore<T>(key: string, initial: T, isValid: (value: unknown) => value is T): Store<T> {
  const store = createStore(initial);
  if (typeof window === 'undefined') return store;
  const load = (): void => {
    try {
      const value: unknown = JSON.parse(localStorage.getItem(key) ?? 'null');
      store.set(isValid(value) ? value : initial);
    } catch {
      // Unreadable: what is in memory stands.
    }
  };
  load();
  window.addEventListener('storage', (event) => event.key === key && load());
  return {
    ...store,
    set(value) {
      store.set(value);
      try {
        localStorage.setItem(key, JSON.stringify(value));
      } catch {
        // Full or refused: what is in memory stands.
      }
    },
  };
}
