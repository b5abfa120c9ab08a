-- CreateTable
CREATE TABLE "Session" (
    "hash" TEXT NOT NULL PRIMARY KEY,
    "identity" TEXT NOT NULL,
    "expiresAt" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "ApiToken" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "hash" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "caller" TEXT NOT NULL,
    "createdAt" REAL NOT NULL,
    "expiresAt" REAL NOT NULL,
    "lastUsedAt" REAL
);

-- CreateTable
CREATE TABLE "Share" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "hash" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "signedIn" BOOLEAN NOT NULL,
    "caller" TEXT NOT NULL,
    "scope" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "note" TEXT,
    "messages" BOOLEAN NOT NULL,
    "frozen" TEXT,
    "mode" TEXT NOT NULL,
    "createdAt" REAL NOT NULL,
    "expiresAt" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "AuditEntry" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "at" REAL NOT NULL,
    "who" TEXT NOT NULL,
    "owner" TEXT,
    "what" TEXT NOT NULL,
    "cluster" TEXT,
    "kind" TEXT,
    "namespace" TEXT,
    "name" TEXT,
    "why" TEXT,
    "outcome" TEXT NOT NULL,
    "detail" TEXT,
    "subject" TEXT,
    "words" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "ActionRun" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "liveKey" TEXT,
    "runner" TEXT,
    "cancelledBy" TEXT,
    "startedAt" REAL NOT NULL,
    "run" TEXT NOT NULL,
    "identity" TEXT
);

-- CreateTable
CREATE TABLE "HistorySubject" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "key" TEXT NOT NULL,
    "track" TEXT NOT NULL,
    "cluster" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "namespace" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "facet" TEXT NOT NULL,
    "listed" INTEGER NOT NULL DEFAULT 0,
    "endedAt" REAL
);

-- CreateTable
CREATE TABLE "HistoryBase" (
    "subjectId" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "state" TEXT NOT NULL
);

-- CreateTable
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
    "since" REAL,
    "gapFrom" REAL,
    "count" INTEGER NOT NULL DEFAULT 1,
    "lastAt" REAL NOT NULL,
    "line" REAL,
    "state" TEXT,

    PRIMARY KEY ("subjectId", "at")
);

-- CreateTable
CREATE TABLE "HistoryLine" (
    "line" REAL NOT NULL,
    "cluster" TEXT NOT NULL,
    "category" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "firstAt" REAL NOT NULL,
    "lastAt" REAL NOT NULL,

    PRIMARY KEY ("line", "cluster")
);

-- CreateTable
CREATE TABLE "HistoryGap" (
    "cluster" TEXT NOT NULL,
    "from" REAL NOT NULL,
    "to" REAL,
    "cause" TEXT NOT NULL,

    PRIMARY KEY ("cluster", "cause", "from")
);

-- CreateTable
CREATE TABLE "HistoryWriter" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "startedAt" REAL NOT NULL,
    "holder" TEXT NOT NULL,
    "batch" INTEGER NOT NULL,
    "aliveAt" REAL NOT NULL,
    "horizon" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "RevisionFetch" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "cluster" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "namespace" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "track" TEXT NOT NULL,
    "revision" TEXT NOT NULL,
    "origin" TEXT,
    "storedAt" REAL NOT NULL,
    "seenAt" REAL NOT NULL,
    "witnessed" BOOLEAN NOT NULL
);

-- CreateTable
CREATE TABLE "LagSpan" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "cluster" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "namespace" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "from" REAL NOT NULL,
    "to" REAL NOT NULL,
    "since" REAL,
    "overdue" BOOLEAN NOT NULL
);

-- CreateIndex
CREATE UNIQUE INDEX "ApiToken_hash_key" ON "ApiToken"("hash");

-- CreateIndex
CREATE INDEX "ApiToken_owner_createdAt_idx" ON "ApiToken"("owner", "createdAt");

-- CreateIndex
CREATE UNIQUE INDEX "Share_hash_key" ON "Share"("hash");

-- CreateIndex
CREATE INDEX "Share_owner_createdAt_idx" ON "Share"("owner", "createdAt");

-- CreateIndex
CREATE INDEX "AuditEntry_subject_idx" ON "AuditEntry"("subject");

-- CreateIndex
CREATE INDEX "AuditEntry_at_idx" ON "AuditEntry"("at");

-- CreateIndex
CREATE UNIQUE INDEX "ActionRun_liveKey_key" ON "ActionRun"("liveKey");

-- CreateIndex
CREATE INDEX "ActionRun_startedAt_idx" ON "ActionRun"("startedAt");

-- CreateIndex
CREATE UNIQUE INDEX "HistorySubject_key_key" ON "HistorySubject"("key");

-- CreateIndex
CREATE INDEX "HistorySubject_name_idx" ON "HistorySubject"("name");

-- CreateIndex
CREATE INDEX "HistoryRow_event_at_subjectId_idx" ON "HistoryRow"("event", "at", "subjectId");

-- CreateIndex
CREATE INDEX "HistoryRow_line_subjectId_idx" ON "HistoryRow"("line", "subjectId");

-- CreateIndex
CREATE INDEX "HistoryLine_category_line_idx" ON "HistoryLine"("category", "line");

-- CreateIndex
CREATE INDEX "LagSpan_to_idx" ON "LagSpan"("to");
