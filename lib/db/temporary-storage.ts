import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { databaseAddress, openStorage } from './open';
import type { Storage } from './storage';

export const CHECKOUT = path.resolve(import.meta.dirname, '../..');

/** For tests: a real, migrated SQLite database that is removed when it is closed. */
export async function temporaryStorage(): Promise<Storage> {
  const dataDir = mkdtempSync(path.join(tmpdir(), 'headway-db-'));
  const storage = await openStorage(databaseAddress({ dataDir }), CHECKOUT);
  return {
    ...storage,
    async close() {
      await storage.close();
      rmSync(dataDir, { recursive: true, force: true });
    },
  };
}
