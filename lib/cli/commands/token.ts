import type { Command } from 'commander';
import { AuditLog } from '../../access/audit-log';
import { identityOf } from '../../access/caller';
import { Tokens } from '../../access/tokens';
import { type ApiToken, TokenRequest } from '../../api/token';
import { databaseAddress } from '../../db/open';
import { withDatabase } from '../../db/with-database';
import { UserError } from '../../errors/user-error';
import { HttpError } from '../../http/errors';
import { addSettingFlags, loadSettings } from '../settings/load';

const ACTOR = { who: 'command line', owner: null };
const FLAGS: Record<string, string> = { name: 'the name', scopes: '--scope', clusters: '--cluster' };

type Flags = Record<string, unknown>;

interface CreateFlags extends Flags {
  user: string;
  group?: string[];
  scope?: string[];
  cluster?: string[];
  expiresIn?: string;
}

const collect = (next: string, before: string[] = []): string[] => [...before, next];

function withTokens<T>({ config, dataDir }: Flags, work: (tokens: Tokens) => Promise<T>): Promise<T> {
  return withDatabase(databaseAddress(loadSettings({ config, dataDir })), async (db) => {
    try {
      return await work(new Tokens(db, new AuditLog(db, () => {})));
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      throw new UserError(error.message.replace('Parameter "expiresIn"', '--expires-in').replace(/^Sign-in/, '--user'));
    }
  });
}

async function create(name: string, flags: CreateFlags): Promise<void> {
  const { user, group = [], scope: scopes, cluster: clusters, expiresIn } = flags;
  const { data, error } = TokenRequest.safeParse({ name, scopes, clusters, expiresIn });
  if (!data)
    throw new UserError(`${FLAGS[String(error.issues[0]?.path[0])] ?? '--expires-in'}: ${error.issues[0]?.message}`);
  const created = await withTokens(flags, (tokens) => tokens.create(ACTOR, identityOf(user, group), data));
  console.log(flags.json ? JSON.stringify(created, null, 2) : created.token);
}

const describe = ({ id, owner, scopes, expiresAt, name }: ApiToken): string =>
  [id, owner, scopes.join(','), `expires ${expiresAt.slice(0, 10)}`, name].join('  ');

/** Whoever can open the database can do anything in it, so these ask for no sign-in. */
export function addTokenCommand(program: Command): void {
  const token = program.command('token').description("Make, list and revoke API tokens, in the server's database");
  const subcommand = (usage: string, description: string): Command =>
    addSettingFlags(token.command(usage).description(description), ['dataDir']);

  subcommand('create <name>', 'Print a new token, which acts as --user')
    .requiredOption('--user <name>', 'The identity whose rights it has, such as ci')
    .option('--group <name>', "One of that identity's groups (repeatable)", collect)
    .option('--scope <scope>', 'inspect, act or share, beside read (repeatable)', collect)
    .option('--cluster <name>', 'Reach only this cluster (repeatable)', collect)
    .option('--expires-in <duration>', 'A year at most (default: 90d)')
    .option('--json', 'Print it with its details, as JSON')
    .action(create);
  subcommand('list', "List everyone's tokens")
    .option('--json', 'Print them as JSON')
    .action(async (flags: Flags) => {
      const all = await withTokens(flags, (tokens) => tokens.list(undefined));
      console.log(flags.json ? JSON.stringify(all, null, 2) : all.map(describe).join('\n') || 'No tokens.');
    });
  subcommand('revoke <id>', 'Revoke a token').action((id: string, flags: Flags) =>
    withTokens(flags, (tokens) => tokens.revoke(ACTOR, id, undefined)),
  );
}
