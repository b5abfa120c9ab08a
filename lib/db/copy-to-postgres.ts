import { raw } from '@prisma/client/runtime/client';
import { UserError } from '../errors/user-error';
import { DAY } from '../formats/time';
import { Prisma } from './generated/sqlite/client';
import type { Storage, Transaction } from './storage';

const PAGE_ROWS = 1000;

type Row = Record<string, unknown>;

/** What every model's delegate has. */
interface Table {
  findMany(query: { where: Row; orderBy: Row[]; take: number }): Promise<Row[]>;
  createMany(query: { data: Row[] }): Promise<{ count: number }>;
  count(): Promise<number>;
}

const tableOf = (db: Transaction, model: string): Table =>
  (db as unknown as Record<string, Table>)[model.replace(/^./, (first) => first.toLowerCase())] as Table;

async function primaryKeyOf(sqlite: Transaction, model: string): Promise<string[]> {
  const key = await sqlite.$queryRaw<
    { name: string }[]
  >`SELECT name FROM pragma_table_info(${model}) WHERE pk > 0 ORDER BY pk`;
  return key.map(({ name }) => name);
}

/** The rows after `last` in the order of `key`, in a form that lets the index find the first. */
function after([first, ...rest]: string[], last: Row): Row {
  if (first === undefined) return {};
  const later = { [first]: { gt: last[first] } };
  return rest.length === 0 ? later : { [first]: { gte: last[first] }, OR: [later, after(rest, last)] };
}

async function copyTable(from: Table, to: Table, key: string[]): Promise<number> {
  const orderBy = key.map((column) => ({ [column]: 'asc' }));
  let [copied, where] = [0, {}];
  for (;;) {
    const data = await from.findMany({ where, orderBy, take: PAGE_ROWS });
    const last = data.at(-1);
    if (!last) return copied;
    copied += (await to.createMany({ data })).count;
    where = after(key, last);
  }
}

/** Rows came with their ids, so the sequences that give the next ones must be moved past them. */
async function advanceSequences(target: Transaction, model: string, key: string[]): Promise<void> {
  for (const column of key) {
    const [found] = await target.$queryRaw<
      { name: string | null }[]
    >`SELECT pg_get_serial_sequence(${`"${model}"`}, ${column}) AS name`;
    if (found?.name)
      await target.$queryRaw`SELECT setval(${found.name}::text::regclass, MAX(${raw(`"${column}"`)})) FROM ${raw(`"${model}"`)}`;
  }
}

/** Copies every table from SQLite into an empty PostgreSQL database, all or nothing. Returns the rows of each. */
export async function copyDatabase(source: Storage, target: Storage): Promise<Record<string, number>> {
  const [absent] = target.notices();
  if (absent) throw new UserError(`${absent.summary} Check DATABASE_URL.`);
  if (!target.leadership.isWriter()) throw new UserError(`A Headway is running on ${target.location}. Stop it first.`);
  const models = Object.values(Prisma.ModelName);
  const copy = async (tx: Transaction): Promise<Record<string, number>> => {
    for (const model of models) {
      if ((await tableOf(tx, model).count()) === 0) continue;
      throw new UserError(
        `${target.location} already holds Headway's data (in ${model}), and was left untouched. Copy into an empty database.`,
      );
    }
    const counts: Record<string, number> = {};
    for (const model of models) {
      const key = await primaryKeyOf(source.db, model);
      const from = tableOf(source.db, model);
      counts[model] = await copyTable(from, tableOf(tx, model), key);
      if (counts[model] !== (await from.count()))
        throw new UserError(`${model} changed while it was copied, so nothing was kept.`);
      await advanceSequences(tx, model, key);
    }
    return counts;
  };
  const counts = await target.db.$transaction(copy, { timeout: DAY });
  for (const model of models) await target.db.$executeRaw`ANALYZE ${raw(`"${model}"`)}`;
  return counts;
}
