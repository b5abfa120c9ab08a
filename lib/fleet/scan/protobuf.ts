/** Reads a `PartialObjectMetadataList` in protobuf, which the API server encodes several times faster than JSON. */
import protobuf from 'protobufjs';
import { OWNER_LABELS } from '../../flux/owner-labels';
import { type JsonObject, number, record, records, text } from '../../formats/json';
import { KubeError } from '../../kube/error';

export interface MetadataPage {
  /** The metadata of the objects that may be Terminating or Flux's, shaped as in JSON. */
  items: JsonObject[];
  count: number;
  token: string | null;
}

/** The fields that a scan reads, numbered as in apimachinery's generated.proto. */
const { root } = protobuf.parse(`
  syntax = "proto2";
  message Envelope { required List raw = 2; }
  message List { optional ListMeta metadata = 1; repeated Item items = 2; }
  message ListMeta { optional string continue = 3; }
  message Item { required bytes metadata = 1; }
  message Time { optional int64 seconds = 1; }
  message Deletion { optional Time deletionTimestamp = 9; }
  message Owner { optional string uid = 4; optional bool blockOwnerDeletion = 7; }
  message FieldsV1 { optional string raw = 1; }
  message ManagedFields { optional string manager = 1; optional FieldsV1 fieldsV1 = 7; }
  message ObjectMeta {
    optional string name = 1; optional string namespace = 3; optional string uid = 5;
    optional Time deletionTimestamp = 9; optional int64 deletionGracePeriodSeconds = 10;
    map<string, string> labels = 11; map<string, string> annotations = 12;
    repeated Owner ownerReferences = 13; repeated string finalizers = 14; repeated ManagedFields managedFields = 17;
  }`);
const Envelope = root.lookupType('Envelope');
const Deletion = root.lookupType('Deletion');
const ObjectMeta = root.lookupType('ObjectMeta');

const MAGIC = Buffer.from('k8s\0');
const OWNER_KEYS = OWNER_LABELS.map(({ name }) => Buffer.from(name));

/** Most objects are neither, and decoding them in full takes several times as long. */
const mayBeOfInterest = (bytes: Buffer): boolean =>
  OWNER_KEYS.some((key) => bytes.includes(key)) || Object.hasOwn(Deletion.decode(bytes), 'deletionTimestamp');

function decodeMetadata(bytes: Buffer): JsonObject {
  const metadata: JsonObject = ObjectMeta.toObject(ObjectMeta.decode(bytes), { longs: Number });
  const seconds = number(record(metadata.deletionTimestamp).seconds);
  return {
    ...metadata,
    deletionTimestamp: seconds === null ? undefined : new Date(seconds * 1000).toJSON()?.replace('.000', ''),
    managedFields: records(metadata.managedFields).map((each) => ({ ...each, fieldsV1: record(each.fieldsV1).raw })),
  };
}

export const isProtobuf = (bytes: Buffer): boolean => bytes.subarray(0, MAGIC.length).equals(MAGIC);

export function decodeMetadataList(bytes: Buffer): MetadataPage {
  try {
    const list = record(record(Envelope.decode(bytes.subarray(MAGIC.length))).raw);
    const all = records(list.items).map(({ metadata }) => metadata as Buffer);
    const items = all.filter(mayBeOfInterest).map(decodeMetadata);
    return { items, count: all.length, token: text(record(list.metadata).continue) };
  } catch {
    throw new KubeError(0, 'InvalidAnswer', 'the answer is not a well-formed list');
  }
}
