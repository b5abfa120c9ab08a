/**
 * Reads a `PartialObjectMetadataList` in protobuf. The server encodes it several times faster than JSON, and an
 * ordinary object can be passed over without one allocation. Field numbers are those of apimachinery's generated.proto.
 */

import { OWNER_LABELS } from '../../flux/owner';
import type { JsonObject } from '../../formats/json';
import { KubeError } from '../../kube/error';

export interface MetadataPage {
  /** The metadata of those that may be of interest, shaped as in JSON. */
  items: JsonObject[];
  count: number;
  token: string | null;
}

const MAGIC = Buffer.from('k8s\0');
const OWNER_KEYS = OWNER_LABELS.map(({ name }) => Buffer.from(name));
const [DELETION_TIMESTAMP, LABELS] = [9, 11];
/** Longer annotations are never marks, and may be data. */
const MAX_MARK_BYTES = 256;

const malformed = (): KubeError => new KubeError(0, 'InvalidAnswer', 'the answer is not a well-formed list');

/** A cursor over one message's fields. */
class Fields {
  field = 0;
  /** An integer field's value. */
  value = 0;
  /** Where a length-delimited field's bytes lie. */
  from = 0;
  to = 0;

  constructor(
    readonly bytes: Buffer,
    private at: number,
    private end: number,
  ) {}

  next(): boolean {
    if (this.at >= this.end) return false;
    const tag = this.varint();
    const wire = tag & 7;
    this.field = tag >>> 3;
    this.value = wire === 0 || wire === 2 ? this.varint() : 0;
    this.from = this.at;
    this.at += wire === 0 ? 0 : wire === 2 ? this.value : wire === 1 ? 8 : wire === 5 ? 4 : Number.POSITIVE_INFINITY;
    this.to = this.at;
    if (!(this.at <= this.end)) throw malformed();
    return true;
  }

  seek(field: number): boolean {
    while (this.next()) if (this.field === field) return true;
    return false;
  }

  /** Points this cursor at the message that another one stands on. */
  enter({ from, to }: Fields): this {
    this.at = from;
    this.end = to;
    return this;
  }

  inner(): Fields {
    return new Fields(this.bytes, this.from, this.to);
  }

  text(): string {
    return this.bytes.toString('utf8', this.from, this.to);
  }

  is(other: Buffer): boolean {
    return this.to - this.from === other.length && other.compare(this.bytes, this.from, this.to) === 0;
  }

  private varint(): number {
    for (let value = 0, scale = 1; this.at < this.end; scale *= 128) {
      const byte = this.bytes[this.at++] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw malformed();
  }
}

function timeOf(time: Fields): string | undefined {
  return time.seek(1) ? new Date(time.value * 1000).toJSON()?.replace('.000', '') : undefined;
}

function addEntry(map: JsonObject, entry: Fields): void {
  const key = entry.seek(1) ? entry.text() : '';
  if (entry.seek(2) && entry.value <= MAX_MARK_BYTES) map[key] = entry.text();
}

function ownerReference(fields: Fields): JsonObject {
  const uid = fields.seek(4) ? fields.text() : '';
  return { uid, blockOwnerDeletion: fields.seek(7) && fields.value === 1 };
}

function managedFields(fields: Fields): JsonObject {
  const manager = fields.seek(1) ? fields.text() : '';
  const raw = fields.seek(7) ? fields.inner() : null;
  return { manager, fieldsV1: raw?.seek(1) ? raw.text() : '' };
}

function metadataOf(fields: Fields): JsonObject {
  const lists = { ownerReferences: [] as JsonObject[], finalizers: [] as string[], managedFields: [] as JsonObject[] };
  const maps = { labels: Object.create(null), annotations: Object.create(null) };
  const metadata: JsonObject = { ...lists, ...maps };
  while (fields.next()) {
    if (fields.field === 1) metadata.name = fields.text();
    else if (fields.field === 3) metadata.namespace = fields.text();
    else if (fields.field === 5) metadata.uid = fields.text();
    else if (fields.field === DELETION_TIMESTAMP) metadata.deletionTimestamp = timeOf(fields.inner());
    else if (fields.field === 10) metadata.deletionGracePeriodSeconds = fields.value;
    else if (fields.field === LABELS) addEntry(maps.labels, fields.inner());
    else if (fields.field === 12) addEntry(maps.annotations, fields.inner());
    else if (fields.field === 13) lists.ownerReferences.push(ownerReference(fields.inner()));
    else if (fields.field === 14) lists.finalizers.push(fields.text());
    else if (fields.field === 17) lists.managedFields.push(managedFields(fields.inner()));
  }
  return metadata;
}

function isOfInterest(metadata: Fields, label: Fields): boolean {
  while (metadata.next()) {
    if (metadata.field === DELETION_TIMESTAMP) return true;
    if (metadata.field !== LABELS || !label.enter(metadata).seek(1)) continue;
    for (const key of OWNER_KEYS) if (label.is(key)) return true;
  }
  return false;
}

export const isProtobuf = (bytes: Buffer): boolean => bytes.subarray(0, MAGIC.length).equals(MAGIC);

export function decodeMetadataList(bytes: Buffer): MetadataPage {
  const envelope = new Fields(bytes, MAGIC.length, bytes.length);
  if (!envelope.seek(2)) throw malformed();
  const list = envelope.inner();
  const [item, metadata, label] = [list.inner(), list.inner(), list.inner()];
  const page: MetadataPage = { items: [], count: 0, token: null };
  while (list.next()) {
    if (list.field === 1 && item.enter(list).seek(3)) page.token = item.text() || null;
    if (list.field !== 2 || !item.enter(list).seek(1)) continue;
    page.count++;
    if (isOfInterest(metadata.enter(item), label)) page.items.push(metadataOf(item.inner()));
  }
  return page;
}
