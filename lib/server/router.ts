import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { z } from 'zod';
import type { Gate } from '../access/gate';
import { outageOf } from '../db/failure';
import { badParameter, HttpError } from '../http/errors';
import { type Incoming, jsonReply, Reply } from '../http/messages';
import type { Route } from './route';

const SHARED_ANSWER_BYTES = 16 * 1024 * 1024;

interface Match {
  route: Route;
  params: Record<string, string>;
}

/** Finds a request's route, signs the viewer in, validates the input and turns every error into a problem document. */
export class Router {
  private readonly patterns: { route: Route; segments: string[] }[];
  private readonly shared = new LRUCache<string, { version: number; reply: Reply }>({
    max: 500,
    maxSize: SHARED_ANSWER_BYTES,
    sizeCalculation: ({ reply }) => reply.body.length + 1,
  });

  /** Shared answers that are still being read from the database. */
  private readonly underWay = new Map<string, Promise<Reply>>();

  constructor(
    routes: Route[],
    private readonly gate: Gate,
    private readonly log: Logger,
  ) {
    this.patterns = routes.map((route) => ({ route, segments: route.path.split('/') }));
  }

  /** Null where the path is not the router's, and so may be a page. */
  async answer(request: Incoming, readBody: () => Promise<unknown>): Promise<Reply | null> {
    try {
      const match = this.match(request);
      return match && (await this.run(match, request, readBody));
    } catch (error) {
      return this.failure(error);
    }
  }

  failure(error: unknown): Reply {
    if (error instanceof HttpError) return error.toReply();
    const outage = error instanceof Error && /^(Prisma|DriverAdapter)/.test(error.name) && outageOf(error);
    if (outage) {
      return new HttpError(503, 'database-unavailable', `This cannot be answered just now: ${outage}.`, {
        'retry-after': '5',
      }).toReply();
    }
    this.log.error({ err: error }, 'request failed');
    return new HttpError(500, 'internal', "Headway failed to answer; the server's log has the cause.").toReply();
  }

  private match({ method, url }: Incoming): Match | null {
    const given = url.pathname.split('/');
    const fitting = this.patterns.filter(
      ({ segments }) =>
        segments.length === given.length && segments.every((segment, i) => segment[0] === '{' || segment === given[i]),
    );
    const found = fitting.find(({ route }) => route.method === (method === 'HEAD' ? 'GET' : method));
    if (found) {
      const params = found.segments.flatMap((segment, i) =>
        segment[0] === '{' ? [[segment.slice(1, -1), decodeSegment(segment.slice(1, -1), given[i] ?? '')]] : [],
      );
      return { route: found.route, params: Object.fromEntries(params) };
    }
    if (fitting.length > 0) {
      const allow = fitting.map(({ route }) => route.method).join(', ');
      throw new HttpError(405, 'method-not-allowed', `This route takes ${allow}.`, { allow });
    }
    if (given[1] === 'api')
      throw new HttpError(404, 'no-such-route', 'No such route; /api/v1/openapi.json lists them.');
    return null;
  }

  private async run({ route, params }: Match, request: Incoming, readBody: () => Promise<unknown>): Promise<Reply> {
    const input = async () => ({
      params: parse(route.params, params),
      query: parse(route.query, queryOf(request.url)),
      body: route.body && parse(route.body, await readBody()),
      request,
    });
    const toReply = (value: unknown): Reply => (value instanceof Reply ? value : jsonReply(value, route.status));
    if (route.public) return toReply(await route.handle({ ...(await input()), viewer: null }));

    const viewer = await this.gate.viewer(request);
    const version = request.url.searchParams.has('at') ? undefined : route.version?.();
    const make = async (): Promise<Reply> => toReply(await route.handle({ ...(await input()), viewer }));
    if (version === undefined) return make();
    return this.share(`${viewer.key} ${request.url.pathname}${request.url.search}`, version, make);
  }

  private async share(key: string, version: number, make: () => Promise<Reply>): Promise<Reply> {
    const known = this.shared.get(key);
    if (known?.version === version) return known.reply;
    const id = `${version} ${key}`;
    const joined = this.underWay.get(id);
    if (joined) return joined;
    const making = make().finally(() => this.underWay.delete(id));
    this.underWay.set(id, making);
    const reply = await making;
    this.shared.set(key, { version, reply });
    return reply;
  }
}

function decodeSegment(name: string, segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    throw badParameter(name, 'not valid URL encoding.');
  }
}

/** An empty parameter, as a cleared form field sends, is an absent one. */
function queryOf(url: URL): Record<string, string | string[]> {
  const entries = [...new Set(url.searchParams.keys())].flatMap((name) => {
    const values = url.searchParams.getAll(name).filter((value) => value !== '');
    if (values.some((value) => value.includes('\0'))) throw badParameter(name, 'holds a NUL character.');
    return values.length === 0 ? [] : [[name, values.length === 1 ? values[0] : values]];
  });
  return Object.fromEntries(entries);
}

function parse(schema: z.ZodType | undefined, value: unknown): unknown {
  const result = schema?.safeParse(value);
  const issue = result?.error?.issues[0];
  if (!issue) return result?.data;
  const name = issue.path.filter((part) => typeof part === 'string').join('.');
  throw badParameter(
    name || (issue.code === 'unrecognized_keys' ? issue.keys.join(', ') : 'body'),
    `${issue.message}.`,
  );
}
