ALTER TABLE "Session" ADD COLUMN "owner" TEXT NOT NULL DEFAULT '';
ALTER TABLE "ApiToken" ADD COLUMN "fixedGroups" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "Share" ADD COLUMN "tokenId" TEXT;

CREATE TABLE "Account" (
    "user" TEXT NOT NULL PRIMARY KEY,
    "groups" TEXT NOT NULL,
    "confirmedAt" REAL NOT NULL
);

UPDATE "Session" SET "owner" = "identity" ->> 'user';

UPDATE "ApiToken" SET "fixedGroups" = true
WHERE "id" IN (SELECT "subject" FROM "AuditEntry" WHERE "what" = 'token-created' AND "owner" IS NULL);

-- A link's maker is a copy of its token's. Without that token, the link has ended.
UPDATE "Share" SET "tokenId" = COALESCE((
    SELECT t."id" FROM "ApiToken" t WHERE t."caller" = "Share"."caller" AND t."createdAt" <= "Share"."createdAt"
    ORDER BY t."createdAt" DESC LIMIT 1
), 'revoked') WHERE "caller" LIKE '%"token":{%';
UPDATE "Share" SET "expiresAt" = MIN("expiresAt", COALESCE(
    (SELECT t."expiresAt" FROM "ApiToken" t WHERE t."id" = "Share"."tokenId"), "createdAt"
)) WHERE "tokenId" IS NOT NULL;
