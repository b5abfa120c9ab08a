import { Accounts } from '../../lib/access/accounts';
import { AuditLog } from '../../lib/access/audit-log';
import { Sessions } from '../../lib/access/sessions';
import { Tokens } from '../../lib/access/tokens';
import { ALL_PERMISSIONS, ALLOWED, type Viewer } from '../../lib/access/viewer';
import { RunStore } from '../../lib/actions/run-store';
import type { Db } from '../../lib/db/storage';
import { Shares } from '../../lib/share/shares';

export const ONCALL = { user: 'oncall@example.com', groups: ['sre'] };

export const MAKER: Viewer = {
  ...ALL_PERMISSIONS,
  name: ONCALL.user,
  caller: { identity: ONCALL, token: null },
  impersonate: null,
  may: async () => ALLOWED,
};

/** What opens the session, the token and the links of a stored database. */
export const secretOf = (what: 'session' | 'token' | 'live' | 'frozen') => what.padEnd(43, '0');

/** The stores that keep JSON in the database, history aside. */
export function storesOf(db: Db, { signInIsOn = true, sessionMs = 60_000, groupsMs = Number.MAX_SAFE_INTEGER } = {}) {
  const audit = new AuditLog(db, () => {});
  const accounts = new Accounts(db, groupsMs);
  const tokens = new Tokens(db, audit, accounts, async () => true);
  return {
    audit,
    accounts,
    tokens,
    sessions: new Sessions(
      db,
      sessionMs,
      accounts,
      async () => true,
      () => {},
    ),
    shares: new Shares(db, audit, Number.MAX_SAFE_INTEGER, signInIsOn, tokens, accounts),
    runs: new RunStore(db),
  };
}
