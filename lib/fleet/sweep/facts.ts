/** What a chain needs to know beyond metadata. It is read only for Terminating objects. */
import pLimit from 'p-limit';
import { finalizersOf } from '../../analysis/deletion/advice';
import {
  CLAIM_PROTECTION,
  CRD_CLEANUP,
  LOAD_BALANCER,
  NAMESPACE_CONTENT,
  VOLUME_PROTECTION,
} from '../../analysis/deletion/finalizers';
import { type BrokenApi, type Deleting, type Facts, isCore, resourceName } from '../../analysis/deletion/findings';
import { redactText } from '../../flux/redact';
import { type JsonObject, record, records, text, texts } from '../../formats/json';
import type { Discovery } from '../../kube/discovery';
import type { ResourceName } from '../../kube/paths';
import { controllerOf } from './controllers';
import type { Lookups } from './lookups';
import { CONCURRENT_LISTS, type Reading, read } from './sweep';

export interface Inquiry extends Reading {
  lookups: Lookups;
  discovery(maxAgeMs: number): Promise<Discovery>;
}

const core = (plural: string): ResourceName => ({ group: '', version: 'v1', plural });
const API_SERVICES = { group: 'apiregistration.k8s.io', version: 'v1', plural: 'apiservices' };
const [BRIEF, SHORT, LONG] = [5000, 10_000, 600_000];
const MAX_OBJECTS = 500;

async function readOne<T>(
  { lookups }: Inquiry,
  object: Deleting,
  ttl: number,
  extract: (whole: JsonObject) => T | null,
): Promise<T | undefined> {
  return (await lookups.list(core(object.plural), object, { ttl, version: object.uid }, extract))?.[0];
}

/** Its content may have been deleted after the sweep had passed that kind. */
function catchUp(inquiry: Inquiry, name: string, namespace: string | undefined, version: string): Promise<unknown> {
  return inquiry.lookups.remember(`content/${name}/${namespace}/${version}`, LONG, async () => {
    const resource = (await inquiry.discovery(LONG)).resources.find((each) => resourceName(each) === name);
    return resource && read(inquiry, resource, { namespace });
  });
}

async function brokenApis({ lookups, discovery }: Inquiry): Promise<BrokenApi[]> {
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

async function ofNamespace(inquiry: Inquiry, object: Deleting): Promise<Facts> {
  const namespace = await readOne(inquiry, object, BRIEF, ({ spec, status }) => {
    const standing = records(record(status).conditions).filter((condition) => condition.status === 'True');
    const messages = standing.map(({ type, message }) => [text(type), redactText(text(message)?.slice(0, 1000) ?? '')]);
    return {
      finalizers: texts(record(spec).finalizers),
      conditions: Object.fromEntries(messages) as Record<string, string>,
    };
  });
  const remaining = namespace?.conditions.NamespaceContentRemaining ?? '';
  for (const [, name = '', count = ''] of remaining.matchAll(/(\S+) has (\d+) resource instances/g)) {
    await catchUp(inquiry, name.replace(/\.$/, ''), object.name, `${object.uid} ${count}`);
  }
  const emptied = namespace?.finalizers.includes(NAMESPACE_CONTENT) === false;
  return { namespace, brokenApis: emptied ? [] : await brokenApis(inquiry) };
}

async function ofClaim({ lookups }: Inquiry, { namespace, name }: Deleting): Promise<Facts> {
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

async function ofVolume(inquiry: Inquiry, object: Deleting): Promise<Facts> {
  const claim = await readOne(inquiry, object, SHORT, ({ spec, status }) => {
    const { namespace, name } = record(record(spec).claimRef);
    return record(status).phase === 'Bound' ? { namespace: text(namespace) ?? '', name: text(name) ?? '' } : null;
  });
  return { claim };
}

async function ofPod(inquiry: Inquiry, object: Deleting): Promise<Facts> {
  if (Date.now() < Date.parse(object.deletedAt)) return {};
  const name = await readOne(inquiry, object, LONG, ({ spec }) => text(record(spec).nodeName));
  if (!name) return {};
  const ready = await inquiry.lookups.list(core('nodes'), { name }, { ttl: SHORT }, ({ status }) =>
    records(record(status).conditions).some((condition) => condition.type === 'Ready' && condition.status === 'True'),
  );
  return {
    node: { name, state: !ready ? 'unknown' : ready.length === 0 ? 'missing' : ready[0] ? 'ready' : 'not-ready' },
  };
}

async function ofBalancer(inquiry: Inquiry, object: Deleting): Promise<Facts> {
  const address = await readOne(inquiry, object, LONG, ({ status }) => {
    const [ingress] = records(record(record(status).loadBalancer).ingress);
    return text(ingress?.ip) ?? text(ingress?.hostname);
  });
  return { address };
}

async function ofKind(inquiry: Inquiry, object: Deleting): Promise<Facts> {
  const has = (finalizer: string): boolean => object.finalizers.includes(finalizer);
  if (isCore(object, 'Namespace')) return ofNamespace(inquiry, object);
  if (isCore(object, 'Pod')) return ofPod(inquiry, object);
  if (isCore(object, 'PersistentVolumeClaim') && has(CLAIM_PROTECTION)) return ofClaim(inquiry, object);
  if (isCore(object, 'PersistentVolume') && has(VOLUME_PROTECTION)) return ofVolume(inquiry, object);
  if (isCore(object, 'Service') && has(LOAD_BALANCER)) return ofBalancer(inquiry, object);
  if (has(CRD_CLEANUP)) await catchUp(inquiry, object.name, undefined, object.uid);
  return {};
}

/** By UID, for the objects that have been Terminating longest. */
export async function gatherFacts(inquiry: Inquiry): Promise<Map<string, Facts>> {
  const { holdings, lookups, cluster } = inquiry;
  const limit = pLimit(CONCURRENT_LISTS);
  const facts = new Map<string, Facts>();
  // A second round covers what the first found in a Namespace or under a CRD.
  for (let round = 0; round < 2; round++) {
    const pending = [...holdings.deleting].filter(({ uid }) => !facts.has(uid));
    pending.sort((a, b) => a.deletedAt.localeCompare(b.deletedAt));
    await limit.map(pending.slice(0, MAX_OBJECTS), async (object) => {
      const own = await ofKind(inquiry, object);
      const controllers: NonNullable<Facts['controllers']> = Object.create(null);
      for (const name of finalizersOf(object, own)) controllers[name] = await controllerOf(lookups, cluster, name);
      facts.set(object.uid, { ...own, controllers });
    });
  }
  return facts;
}
