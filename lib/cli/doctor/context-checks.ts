import type { Controller, KindCoverage } from '../../api/cluster';
import type { Identities } from '../../fleet/collector/cluster-identities';
import { connectionProblem, type Problem } from '../../fleet/collector/connection-problem';
import { connectionWarnings } from '../../fleet/collector/connection-warnings';
import { coverageProblem } from '../../fleet/collector/coverage-problem';
import { Installation } from '../../fleet/collector/flux-installation';
import { heartbeat } from '../../fleet/collector/heartbeat';
import { COLLECTOR_TIMINGS } from '../../fleet/collector/timings';
import { discoverFlux } from '../../fleet/collector/watched-kinds';
import { fetchesGit } from '../../flux/kinds';
import { repositoryKey } from '../../flux/repository-url';
import { record, text } from '../../formats/json';
import { command } from '../../formats/shell';
import { iso } from '../../formats/time';
import type { KubeClient } from '../../kube/client';
import { type Connection, connect } from '../../kube/connect';
import { fallbackNamespaces, type KubeContext, serverOf } from '../../kube/context';
import type { ApiResource } from '../../kube/discovery';
import { asKubeError } from '../../kube/error';
import { resourcePath } from '../../kube/paths';
import type { TransportOptions } from '../../kube/transport';
import { type Check, passed } from './check';
import { checkPermissions, whoAmI } from './permission-checks';
import { type Features, requirementsOf } from './required-permissions';

export interface ContextOptions extends Features, TransportOptions {
  namespace: string[];
}

const INSTALLATION_TIMEOUT_MS = 30_000;

const failed = (name: string, { code, title, summary, remedy, commands }: Problem): Check => ({
  name,
  level: 'error',
  code,
  summary: `${title}. ${summary}`,
  remedy,
  commands,
});

async function readInstallation(client: KubeClient, namespaces: string[]): Promise<Installation> {
  const done = new AbortController();
  const installation = new Installation(COLLECTOR_TIMINGS, () => done.abort());
  const deadline = setTimeout(() => done.abort(), INSTALLATION_TIMEOUT_MS);
  await installation.run(client, namespaces, done.signal);
  clearTimeout(deadline);
  return installation;
}

async function listRepositories(client: KubeClient, resource: ApiResource): Promise<string[]> {
  const repositories: string[] = [];
  for await (const { items } of client.list(resourcePath(resource)))
    repositories.push(...items.map(({ spec }) => repositoryKey(text(record(spec).url) ?? '')));
  return repositories;
}

function checkControllers(context: string, controllers: Controller[] | null): Check[] {
  if (controllers === null) return [];
  const name = 'controllers';
  if (controllers.length === 0) {
    const summary = "Flux's CRDs are installed, but no Deployment of its controllers was found.";
    return [{ name, level: 'warning', code: 'no-controllers', summary, commands: [command('flux', context, 'check')] }];
  }
  const down = controllers.filter(({ ready }) => !ready);
  if (down.length === 0) return [passed(name, `${controllers.map((each) => each.name).join(', ')} running`)];
  return down.map((controller) => ({
    name,
    level: 'error',
    code: 'controller-down',
    summary: `${controller.name} is down. ${controller.message}`,
    remedy: 'Nothing of its kinds is reconciled until it runs.',
    commands: [command('kubectl', context, '-n', controller.namespace, 'describe', 'deployment', controller.name)],
  }));
}

async function runChecks(
  context: KubeContext,
  connection: Connection,
  options: ContextOptions,
  identities: Identities,
  found: (repositories: string[]) => void,
): Promise<Check[]> {
  const { client, link } = connection;
  const beat = await heartbeat(connection, COLLECTOR_TIMINGS.heartbeatTimeoutMs, new AbortController().signal);
  if ('error' in beat) throw beat.error;
  if (beat.uid) identities.note(context.name, beat.uid);
  const namespaces = fallbackNamespaces(context, options.namespace);
  const { resources, failed: failedGroups } = await discoverFlux(client);
  const [user, installation] = await Promise.all([whoAmI(client), readInstallation(client, namespaces)]);

  const kubernetes = installation.kubernetesVersion && `Kubernetes ${installation.kubernetesVersion}`;
  const expiry = link.validity && `with a ${link.validity.what} that lasts until ${iso(link.validity.until)}`;
  const checks = [
    passed('connection', [serverOf(context), kubernetes, user && `as ${user}`, expiry].filter(Boolean).join(', ')),
    ...connectionWarnings(context, link, [], COLLECTOR_TIMINGS).map(
      (warning): Check => ({ name: 'connection', level: 'warning', ...warning }),
    ),
  ];
  const kinds = resources.map(
    ({ kind, version }): KindCoverage => ({ kind, version, mode: 'watch', namespaces: null }),
  );
  const problem = coverageProblem(context, { kinds, failedGroups, error: null });
  if (problem) return [...checks, failed('flux', problem)];

  const gitRepositories = resources.find(({ kind }) => fetchesGit(kind));
  // Permissions are reported below.
  if (gitRepositories) await listRepositories(client, gitRepositories).then(found, () => {});

  const subject = { client, user, namespaces };
  const permissions = await checkPermissions(subject, requirementsOf(resources, options)).catch((error): Check[] => [
    { name: 'permissions', level: 'warning', code: 'unchecked', summary: `not checked: ${asKubeError(error).message}` },
  ]);
  return [
    ...checks,
    passed('flux', `${installation.fluxVersion ?? 'version not readable'}, ${resources.length} kinds`),
    ...checkControllers(context.name, installation.controllers),
    ...permissions,
  ];
}

/** The connection, Flux and the permissions of one context. `found` gets its git repositories, if all can be listed. */
export async function checkContext(
  context: KubeContext,
  options: ContextOptions,
  identities: Identities,
  found: (repositories: string[]) => void,
): Promise<Check[]> {
  const connection = connect(context, options);
  try {
    return await runChecks(context, connection, options, identities, found);
  } catch (error) {
    return [failed('connection', connectionProblem(context, asKubeError(error)))];
  } finally {
    connection.close();
  }
}
