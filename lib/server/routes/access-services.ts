import type { Actor } from '../../access/audit-event';
import type { AuditLog } from '../../access/audit-log';
import type { Viewers } from '../../access/caller-to-viewer';
import type { Views } from '../../access/filtered-fleet-views';
import type { RateLimit } from '../../access/rate-limit';
import type { SignIn } from '../../access/sign-in';
import type { Tokens } from '../../access/tokens';
import type { SignInMode } from '../../api/access';
import type { Revoked } from '../../api/token';
import type { Shares } from '../../share/shares';
import type { StatusPages } from '../../share/status-pages';

/** What the routes for sign-in, tokens and status links work with. */
export interface AccessServices {
  settings: { auth: SignInMode; maxShareLifetime: number; publicUrl: string | undefined };
  signIn: SignIn;
  viewers: Viewers;
  views: Views;
  audit: AuditLog;
  tokens: Tokens;
  revokeUser(actor: Actor, user: string): Promise<Revoked>;
  shares: Shares;
  pages: StatusPages;
  unknownTokens: RateLimit;
}
