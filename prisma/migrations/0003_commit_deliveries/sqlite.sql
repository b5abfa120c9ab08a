-- CreateTable
CREATE TABLE "CommitDelivery" (
    "sha" TEXT NOT NULL,
    "cluster" TEXT NOT NULL,
    "seenAt" REAL NOT NULL,
    "fetchedAt" REAL,
    "applied" BOOLEAN NOT NULL,
    "appliedAt" REAL,
    "appliedWith" TEXT,
    "failedAt" REAL,
    "failedUntil" REAL,

    PRIMARY KEY ("sha", "cluster")
);

-- CreateIndex
CREATE INDEX "CommitDelivery_seenAt_idx" ON "CommitDelivery"("seenAt");
