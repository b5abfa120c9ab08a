-- CreateTable
CREATE TABLE "Session" (
    "hash" TEXT NOT NULL,
    "identity" TEXT NOT NULL,
    "expiresAt" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Session_pkey" PRIMARY KEY ("hash")
);

-- CreateTable
CREATE TABLE "ApiToken" (
    "id" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "caller" TEXT NOT NULL,
    "createdAt" DOUBLE PRECISION NOT NULL,
    "expiresAt" DOUBLE PRECISION NOT NULL,
    "lastUsedAt" DOUBLE PRECISION,

    CONSTRAINT "ApiToken_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Share" (
    "id" TEXT NOT NULL,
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
    "createdAt" DOUBLE PRECISION NOT NULL,
    "expiresAt" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Share_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AuditEntry" (
    "id" SERIAL NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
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
    "words" TEXT NOT NULL,

    CONSTRAINT "AuditEntry_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ActionRun" (
    "id" TEXT NOT NULL,
    "liveKey" TEXT,
    "runner" TEXT,
    "cancelledBy" TEXT,
    "startedAt" DOUBLE PRECISION NOT NULL,
    "run" TEXT NOT NULL,
    "identity" TEXT,

    CONSTRAINT "ActionRun_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "HistorySubject" (
    "id" SERIAL NOT NULL,
    "key" TEXT NOT NULL,
    "track" TEXT NOT NULL,
    "cluster" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "namespace" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "facet" TEXT NOT NULL,
    "listed" INTEGER NOT NULL DEFAULT 0,
    "endedAt" DOUBLE PRECISION,

    CONSTRAINT "HistorySubject_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "HistoryBase" (
    "subjectId" INTEGER NOT NULL,
    "state" TEXT NOT NULL,

    CONSTRAINT "HistoryBase_pkey" PRIMARY KEY ("subjectId")
);

-- CreateTable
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
    "since" DOUBLE PRECISION,
    "gapFrom" DOUBLE PRECISION,
    "count" INTEGER NOT NULL DEFAULT 1,
    "lastAt" DOUBLE PRECISION NOT NULL,
    "line" DOUBLE PRECISION,
    "state" TEXT,

    CONSTRAINT "HistoryRow_pkey" PRIMARY KEY ("subjectId","at")
);

-- CreateTable
CREATE TABLE "HistoryLine" (
    "line" DOUBLE PRECISION NOT NULL,
    "cluster" TEXT NOT NULL,
    "category" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "firstAt" DOUBLE PRECISION NOT NULL,
    "lastAt" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "HistoryLine_pkey" PRIMARY KEY ("line","cluster")
);

-- CreateTable
CREATE TABLE "HistoryGap" (
    "cluster" TEXT NOT NULL,
    "from" DOUBLE PRECISION NOT NULL,
    "to" DOUBLE PRECISION,
    "cause" TEXT NOT NULL,

    CONSTRAINT "HistoryGap_pkey" PRIMARY KEY ("cluster","cause","from")
);

-- CreateTable
CREATE TABLE "HistoryWriter" (
    "id" INTEGER NOT NULL,
    "startedAt" DOUBLE PRECISION NOT NULL,
    "holder" TEXT NOT NULL,
    "batch" INTEGER NOT NULL,
    "aliveAt" DOUBLE PRECISION NOT NULL,
    "horizon" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "HistoryWriter_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RevisionFetch" (
    "id" SERIAL NOT NULL,
    "cluster" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "namespace" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "track" TEXT NOT NULL,
    "revision" TEXT NOT NULL,
    "origin" TEXT,
    "storedAt" DOUBLE PRECISION NOT NULL,
    "seenAt" DOUBLE PRECISION NOT NULL,
    "witnessed" BOOLEAN NOT NULL,

    CONSTRAINT "RevisionFetch_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "LagSpan" (
    "id" TEXT NOT NULL,
    "cluster" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "namespace" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "from" DOUBLE PRECISION NOT NULL,
    "to" DOUBLE PRECISION NOT NULL,
    "since" DOUBLE PRECISION,
    "overdue" BOOLEAN NOT NULL,

    CONSTRAINT "LagSpan_pkey" PRIMARY KEY ("id")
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
