import { databaseAddress, openStorage } from '../../lib/db/open';
import { CHECKOUT } from '../../lib/db/temporary-storage';
import { enlarge, restore } from '../integration/history/formats/restore';
import { startPostgres } from '../lab/postgres';
import { atMost, type Row } from './report';
import { timed } from './timing';

/** The first release's database of the demo's faults, enlarged to 10,000 objects and a million rows, and then opened. */
export async function benchUpgrade(providers = ['sqlite', 'postgresql']): Promise<Row[]> {
  const postgres = await startPostgres();
  const rows: Row[] = [];
  for (const provider of providers) {
    const database = await restore(`0001_initial.${provider}`, postgres);
    await enlarge(database, 80, 66);
    const open = () => openStorage(databaseAddress(database), CHECKOUT);
    const ms = await timed(async () => (await open()).close());
    const storage = await open();
    rows.push(
      [`upgrading on ${provider}`, ms / 1000, 's', atMost(60)],
      ['  rows', await storage.db.historyRow.count(), ''],
    );
    await storage.close();
  }
  await postgres.stop();
  return rows;
}
