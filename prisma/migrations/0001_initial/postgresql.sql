-- CreateTable
CREATE TABLE "HistorySubject" (
    "id" SERIAL NOT NULL,
    "track" TEXT NOT NULL,
    "cluster" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "namespace" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "facet" TEXT NOT NULL,
    "base" TEXT,
    "listed" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "HistorySubject_pkey" PRIMARY KEY ("id")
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
    "holder" TEXT NOT NULL,
    "batch" INTEGER NOT NULL,
    "aliveAt" DOUBLE PRECISION NOT NULL,
    "horizon" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "HistoryWriter_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "HistorySubject_track_cluster_kind_namespace_name_facet_key" ON "HistorySubject"("track", "cluster", "kind", "namespace", "name", "facet");

-- CreateIndex
CREATE INDEX "HistoryRow_event_at_subjectId_idx" ON "HistoryRow"("event", "at", "subjectId");

-- CreateIndex
CREATE INDEX "HistoryRow_line_subjectId_idx" ON "HistoryRow"("line", "subjectId");

-- CreateIndex
CREATE INDEX "HistoryLine_category_line_idx" ON "HistoryLine"("category", "line");
