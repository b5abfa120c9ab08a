ALTER TABLE "HistorySubject" RENAME COLUMN "track" TO "type";
ALTER TABLE "HistorySubject" RENAME COLUMN "facet" TO "qualifier";
ALTER TABLE "HistorySubject" RENAME COLUMN "listed" TO "listedRows";

-- The JSON of links and actions already fits format 1.
ALTER TABLE "Share" ADD COLUMN "formatVersion" INTEGER NOT NULL DEFAULT 1;
ALTER TABLE "ActionRun" ADD COLUMN "formatVersion" INTEGER NOT NULL DEFAULT 1;

-- convert.ts moves the old rows and bases into the new tables.
DROP INDEX "HistoryRow_event_at_subjectId_idx";
DROP INDEX "HistoryRow_line_subjectId_idx";
ALTER TABLE "HistoryRow" RENAME TO "OldHistoryRow";
ALTER TABLE "HistoryBase" RENAME TO "OldHistoryBase";
ALTER TABLE "HistoryLine" RENAME TO "OldHistoryLine";

CREATE TABLE "OldBaseWithSentences" ("subjectId" INTEGER PRIMARY KEY);
INSERT INTO "OldBaseWithSentences" SELECT "subjectId" FROM "OldHistoryBase" WHERE "state" LIKE '%"summary":"%';

CREATE TABLE "HistoryBase" (
    "subjectId" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "state" TEXT NOT NULL
);

CREATE TABLE "HistoryRow" (
    "subjectId" INTEGER NOT NULL,
    "at" REAL NOT NULL,
    "event" TEXT NOT NULL,
    "previous" TEXT,
    "uid" TEXT,
    "reason" TEXT,
    "cause" TEXT,
    "message" TEXT,
    "revision" TEXT,
    "newRevision" BOOLEAN NOT NULL DEFAULT false,
    "actor" TEXT,
    "note" TEXT,
    "actionVerb" TEXT,
    "actionWhy" TEXT,
    "actionOutcome" TEXT,
    "since" REAL,
    "gapFrom" REAL,
    "count" INTEGER NOT NULL DEFAULT 1,
    "lastAt" REAL NOT NULL,
    "lineId" BIGINT,
    "formatVersion" INTEGER NOT NULL,
    "patch" TEXT,

    PRIMARY KEY ("subjectId", "at")
);

CREATE TABLE "HistoryLine" (
    "lineId" BIGINT NOT NULL,
    "cluster" TEXT NOT NULL,
    "category" TEXT NOT NULL,
    "startedAt" REAL NOT NULL,
    "count" INTEGER NOT NULL,
    "firstAt" REAL NOT NULL,
    "lastAt" REAL NOT NULL,

    PRIMARY KEY ("lineId", "cluster")
);

-- A line keeps its id, which was a hundred times its start plus a serial number.
INSERT INTO "HistoryLine" ("lineId", "cluster", "category", "startedAt", "count", "firstAt", "lastAt")
SELECT CAST("line" AS BIGINT), "cluster", "category", CAST("line" AS BIGINT) / 100, "count", "firstAt", "lastAt"
FROM "OldHistoryLine";
DROP TABLE "OldHistoryLine";

CREATE INDEX "HistoryLine_startedAt_lineId_idx" ON "HistoryLine"("startedAt", "lineId");
CREATE INDEX "HistoryLine_category_startedAt_lineId_idx" ON "HistoryLine"("category", "startedAt", "lineId");

-- After the conversion
DROP TABLE "OldHistoryRow";
DROP TABLE "OldHistoryBase";
DROP TABLE "OldBaseWithSentences";

-- An index is built several times faster at once than row by row.
CREATE INDEX "HistoryRow_event_at_subjectId_idx" ON "HistoryRow"("event", "at", "subjectId");
CREATE INDEX "HistoryRow_lineId_subjectId_idx" ON "HistoryRow"("lineId", "subjectId");
