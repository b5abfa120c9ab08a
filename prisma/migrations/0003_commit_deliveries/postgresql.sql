-- CreateTable
CREATE TABLE "CommitDelivery" (
    "sha" TEXT NOT NULL,
    "cluster" TEXT NOT NULL,
    "seenAt" DOUBLE PRECISION NOT NULL,
    "fetchedAt" DOUBLE PRECISION,
    "applied" BOOLEAN NOT NULL,
    "appliedAt" DOUBLE PRECISION,
    "appliedWith" TEXT,
    "failedAt" DOUBLE PRECISION,
    "failedUntil" DOUBLE PRECISION,

    CONSTRAINT "CommitDelivery_pkey" PRIMARY KEY ("sha","cluster")
);

-- CreateIndex
CREATE INDEX "CommitDelivery_seenAt_idx" ON "CommitDelivery"("seenAt");
