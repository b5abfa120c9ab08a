-- A replica of the first release that still runs finishes its transaction first, and can store no row afterwards.
LOCK TABLE "HistoryWriter", "HistorySubject", "HistoryRow", "HistoryBase", "HistoryLine";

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
ALTER TABLE "OldHistoryRow" RENAME CONSTRAINT "HistoryRow_pkey" TO "OldHistoryRow_pkey";
ALTER TABLE "HistoryBase" RENAME TO "OldHistoryBase";
ALTER TABLE "OldHistoryBase" RENAME CONSTRAINT "HistoryBase_pkey" TO "OldHistoryBase_pkey";
ALTER TABLE "HistoryLine" RENAME TO "OldHistoryLine";
ALTER TABLE "OldHistoryLine" RENAME CONSTRAINT "HistoryLine_pkey" TO "OldHistoryLine_pkey";

CREATE TABLE "OldBaseWithSentences" ("subjectId" INTEGER PRIMARY KEY);
INSERT INTO "OldBaseWithSentences" SELECT "subjectId" FROM "OldHistoryBase" WHERE "state" LIKE '%"summary":"%';

CREATE TABLE "HistoryBase" (
    "subjectId" INTEGER NOT NULL,
    "state" TEXT NOT NULL,

    CONSTRAINT "HistoryBase_pkey" PRIMARY KEY ("subjectId")
);

CREATE TABLE "HistoryRow" (
    "subjectId" INTEGER NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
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
    "since" DOUBLE PRECISION,
    "gapFrom" DOUBLE PRECISION,
    "count" INTEGER NOT NULL DEFAULT 1,
    "lastAt" DOUBLE PRECISION NOT NULL,
    "lineId" BIGINT,
    "formatVersion" INTEGER NOT NULL,
    "patch" TEXT
);

CREATE TABLE "HistoryLine" (
    "lineId" BIGINT NOT NULL,
    "cluster" TEXT NOT NULL,
    "category" TEXT NOT NULL,
    "startedAt" DOUBLE PRECISION NOT NULL,
    "count" INTEGER NOT NULL,
    "firstAt" DOUBLE PRECISION NOT NULL,
    "lastAt" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "HistoryLine_pkey" PRIMARY KEY ("lineId", "cluster")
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
ALTER TABLE "HistoryRow" ADD CONSTRAINT "HistoryRow_pkey" PRIMARY KEY ("subjectId", "at");
CREATE INDEX "HistoryRow_event_at_subjectId_idx" ON "HistoryRow"("event", "at", "subjectId");
CREATE INDEX "HistoryRow_lineId_subjectId_idx" ON "HistoryRow"("lineId", "subjectId");
