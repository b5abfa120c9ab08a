import { z } from 'zod';
import { Lifetime } from './access';
import { Time } from './ref';

export const TokenScope = z
  .enum(['read', 'inspect', 'act', 'share'])
  .describe('Every token may `read`. `inspect` adds logs and Helm values, `act` actions, `share` status links.');
export type TokenScope = z.infer<typeof TokenScope>;

export const TokenRequest = z.strictObject({
  name: z
    .string()
    .trim()
    .min(1)
    .max(100)
    .regex(/^\P{Cc}*$/u, 'holds a control character')
    .describe('What it is for; the audit shows it beside its maker.'),
  scopes: z.array(TokenScope).max(10).default(['read']),
  clusters: z.array(z.string().max(500)).min(1).max(500).nullish().describe('The only clusters that it reaches.'),
  expiresIn: Lifetime.optional().describe('Seconds, or a duration such as `30d`. 90 days by default, a year at most.'),
});
export type TokenRequest = z.infer<typeof TokenRequest>;

export const ApiToken = z.object({
  id: z.string(),
  name: z.string(),
  owner: z.string(),
  scopes: z.array(TokenScope),
  clusters: z.array(z.string()).nullable(),
  createdAt: Time,
  expiresAt: Time,
  lastUsedAt: Time.nullable(),
});
export type ApiToken = z.infer<typeof ApiToken>;

export const CreatedToken = ApiToken.extend({ token: z.string().describe('Shown this once; only its hash is kept.') });
export type CreatedToken = z.infer<typeof CreatedToken>;

export const RevokeRequest = z.strictObject({ user: z.string().trim().min(1).max(512) });

export const Revoked = z.object({ sessions: z.number().int(), tokens: z.number().int(), links: z.number().int() });
export type Revoked = z.infer<typeof Revoked>;
