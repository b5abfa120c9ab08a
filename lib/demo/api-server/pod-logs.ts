import { record, records } from '../../formats/json';
import { ApiError, groupOf, type KubeObject, sha256 } from '../cluster';
import type { LogLine } from '../controllers/context';

interface Line {
  at: number;
  text: string;
}

const KEPT_LINES = 1000;

/** What one cluster's containers have printed. */
export class PodLogs {
  /** By the `app` label of the Pods that print them. */
  private readonly lines = new Map<string, Line[]>();

  constructor(private readonly now: () => number) {}

  print(app: string, text: string): void {
    const lines = this.lines.get(app) ?? [];
    lines.push({ at: this.now(), text });
    if (lines.length > KEPT_LINES) lines.shift();
    this.lines.set(app, lines);
  }

  /** In the JSON form of Flux's controllers. */
  printFor({ controller, level, object, message }: LogLine): void {
    const { kind, apiVersion } = object;
    const { name, namespace } = object.metadata;
    const ts = new Date(this.now()).toISOString();
    const reconcileID = sha256(ts + name).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
    const said = level === 'error' ? { msg: 'Reconciler error', error: message } : { msg: message };
    const subject = { controllerGroup: groupOf(apiVersion), controllerKind: kind, [kind]: { name, namespace } };
    this.print(
      controller,
      JSON.stringify({ level, ts, ...said, controller: kind.toLowerCase(), ...subject, namespace, name, reconcileID }),
    );
  }

  /** The answer to `GET pods/NAME/log`. */
  read(pod: KubeObject, query: URLSearchParams): string {
    const container = record(records(record(pod.status).containerStatuses)[0]);
    const waiting = record(record(container.state).waiting).reason;
    if (waiting === 'ImagePullBackOff') {
      const subject = `container "${container.name}" in pod "${pod.metadata.name}"`;
      throw new ApiError(400, 'BadRequest', `${subject} is waiting to start: trying and failing to pull image`);
    }
    const at = Date.parse(pod.metadata.creationTimestamp ?? '');
    const startUp = [
      `starting ${container.image}`,
      waiting ? 'fatal: configuration is not valid' : 'listening on :8080',
    ];
    const printed = this.lines.get(pod.metadata.labels?.app ?? '') ?? startUp.map((text) => ({ at, text }));
    const seconds = Number(query.get('sinceSeconds'));
    const since = seconds ? this.now() - seconds * 1000 : Date.parse(query.get('sinceTime') ?? '') || 0;
    const recent = printed.filter((line) => line.at >= since);
    const tail = recent.slice(Math.max(0, recent.length - Number(query.get('tailLines') ?? recent.length)));
    const stamped = query.get('timestamps') === 'true';
    const body = tail.map((line) => `${stamped ? `${new Date(line.at).toISOString()} ` : ''}${line.text}\n`).join('');
    return Buffer.from(body)
      .subarray(0, Number(query.get('limitBytes')) || undefined)
      .toString();
  }
}
