/** What a chain needs to know beyond metadata. It is read only for Terminating objects. */
import pLimit from 'p-limit';
import { finalizersOf } from '../../analysis/deletion/finalizer-advice';
import {
  CLAIM_PROTECTION,
  CRD_CLEANUP,
  LOAD_BALANCER,
  NAMESPACE_CONTENT,
  VOLUME_PROTECTION,
} from '../../analysis/deletion/known-finalizers';
import {
  type BrokenApi,
  type Deleting,
  type Facts,
  isCore,
  resourceName,
} from '../../analysis/deletion/scanned-object';
import { redactText } from '../../flux/redact';
import { type JsonObject, record, records, text, texts } from '../../formats/json';
import type { Discovery } from '../../kube/discovery';
import type { ResourceName } from '../../kube/paths';
import type { CachedReads } from './cached-reads';
import { controllerOf } from './finalizer-controllers';
import { CONCURRENT_LISTS, read, type ScanTarget } from './scan-cluster';

export interface FactReader extends ScanTarget {
  lookups: CachedReads;
  discovery(maxAgeMs: number): Promise<Discovery>;
}

const core = (plural: string): ResourceName => ({ group: '', version: 'v1', plural });
const API_SERVICES = { group: 'apiregistration.k8s.io', version: 'v1', plural: 'apiservices' };
const [BRIEF, SHORT, LONG] = [5000, 10_000, 600_000];
const MAX_OBJECTS = 500;

async function readOne<T>(
  { lookups }: FactReader,
  object: Deleting,
  ttl: number,
  extract: (whole: JsonObject) => T | null,
): Promise<T | undefined> {
  return (await lookups.list(core(object.plural), object, { ttl, version: object.uid }, extract))?.[0];
}

/** A Namespace's content may have been deleted after the scan had passed that kind. */
function catchUp(reader: FactReader, name: string, namespace: string | undefined, version: string): Promise<unknown> {
  return reader.lookups.remember(`content/${name}/${namespace}/${version}`, LONG, async () => {
    const resource = (await reader.discovery(LONG)).resources.find((each) => resourceName(each) === name);
    return resource && read(reader, resource, { namespace });
  });
}

async function brokenApis({ lookups, discovery }: FactReader): Promise<BrokenApi[]> {
  const { failed = [] } = (await discovery(SHORT).catch(() => undefined)) ?? {};
  return Promise.all(
    failed.map(async ({ group, version }) => {
      const name = `${version}.${group}`;
      const services = await lookups.list(API_SERVICES, { name }, { ttl: LONG }, ({ spec }) => {
        const service = record(record(spec).service);
        return text(service.name) && `${text(service.namespace)}/${text(service.name)}`;
      });
      return { name, service: services?.[0] ?? null };
    }),
  );
}

async function ofNamespace(reader: FactReader, object: Deleting): Promise<Facts> {
  const namespace = await readOne(reader, object, BRIEF, ({ spec, status }) => {
    const trueConditions = records(record(status).conditions).filter((condition) => condition.status === 'True');
    const messages = trueConditions.map(({ type, message }) => [
      text(type),
      redactText(text(message)?.slice(0, 1000) ?? ''),
    ]);
    return {
      finalizers: texts(record(spec).finalizers),
      conditions: Object.fromEntries(messages) as Record<string, string>,
    };
  });
  const remaining = namespace?.conditions.NamespaceContentRemaining ?? '';
  for (const [, name = '', count = ''] of remaining.matchAll(/(\S+) has (\d+) resource instances/g)) {
    await catchUp(reader, name.replace(/\.$/, ''), object.name, `${object.uid} ${count}`);
  }
  const emptied = namespace?.finalizers.includes(NAMESPACE_CONTENT) === false;
  return { namespace, brokenApis: emptied ? [] : await brokenApis(reader) };
}

async function ofClaim({ lookups }: FactReader, { namespace, name }: Deleting): Promise<Facts> {
  const pods = await lookups.list(core('pods'), { namespace }, { ttl: SHORT }, ({ metadata, spec }) => {
    const pod = text(record(metadata).name) ?? '';
    const claims = records(record(spec).volumes).flatMap((volume) =>
      volume.ephemeral ? `${pod}-${text(volume.name)}` : (text(record(volume.persistentVolumeClaim).claimName) ?? []),
    );
    // Claim protection passes over a Pod that was never scheduled.
    return claims.length > 0 && text(record(spec).nodeName) ? { pod, claims } : null;
  });
  return { users: pods?.filter(({ claims }) => claims.includes(name)).map(({ pod }) => pod) };
}

async function ofVolume(reader: FactReader, object: Deleting): Promise<Facts> {
  const claim = await readOne(reader, object, SHORT, ({ spec, status }) => {
    const { namespace, name } = record(record(spec).claimRef);
    return record(status).phase === 'Bound' ? { namespace: text(namespace) ?? '', name: text(name) ?? '' } : null;
  });
  return { claim };
}

async function ofPod(reader: FactReader, object: Deleting): Promise<Facts> {
  if (Date.now() < Date.parse(object.deletedAt)) return {};
  const name = await readOne(reader, object, LONG, ({ spec }) => text(record(spec).nodeName));
  if (!name) return {};
  const ready = await reader.lookups.list(core('nodes'), { name }, { ttl: SHORT }, ({ status }) =>
    records(record(status).conditions).some((condition) => condition.type === 'Ready' && condition.status === 'True'),
  );
  return {
    node: { name, state: !ready ? 'unknown' : ready.length === 0 ? 'missing' : ready[0] ? 'ready' : 'not-ready' },
  };
}

async function ofBalancer(reader: FactReader, object: Deleting): Promise<Facts> {
  const address = await readOne(reader, object, LONG, ({ status }) => {
    const [ingress] = records(record(record(status).loadBalancer).ingress);
    return text(ingress?.ip) ?? text(ingress?.hostname);
  });
  return { address };
}

async function ofKind(reader: FactReader, object: Deleting): Promise<Facts> {
  const has = (finalizer: string): boolean => object.finalizers.includes(finalizer);
  if (isCore(object, 'Namespace')) return ofNamespace(reader, object);
  if (isCore(object, 'Pod')) return ofPod(reader, object);
  if (isCore(object, 'PersistentVolumeClaim') && has(CLAIM_PROTECTION)) return ofClaim(reader, object);
  if (isCore(object, 'PersistentVolume') && has(VOLUME_PROTECTION)) return ofVolume(reader, object);
  if (isCore(object, 'Service') && has(LOAD_BALANCER)) return ofBalancer(reader, object);
  if (has(CRD_CLEANUP)) await catchUp(reader, object.name, undefined, object.uid);
  return {};
}

/** By UID, for the objects that have been Terminating longest. */
export async function gatherFacts(reader: FactReader): Promise<Map<string, Facts>> {
  const { scanned, lookups, cluster } = reader;
  const limit = pLimit(CONCURRENT_LISTS);
  const facts = new Map<string, Facts>();
  // A second round covers what the first found in a Namespace or under a CRD.
  for (let round = 0; round < 2; round++) {
    const pending = [...scanned.deleting].filter(({ uid }) => !facts.has(uid));
    pending.sort((a, b) => a.deletedAt.localeCompare(b.deletedAt));
    await limit.map(pending.slice(0, MAX_OBJECTS), async (object) => {
      const own = await ofKind(reader, object);
      const controllers: NonNullable<Facts['controllers']> = Object.create(null);
      for (const name of finalizersOf(object, own)) controllers[name] = await controllerOf(lookups, cluster, name);
      facts.set(object.uid, { ...own, controllers });
    });
  }
  return facts;
}
