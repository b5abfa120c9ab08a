import { STATUS_CODES } from 'node:http';
import type { OpenAPIHono, RouteConfig } from '@hono/zod-openapi';
import { z } from 'zod';
import { Problem } from '../api/problem';
import { badParameter } from '../http/errors';
import { Reply } from '../http/messages';
import { get, type Route } from './route';

/** `GET /api/v1/actions/{id}` is `getActionsById`. */
const operationId = ({ method, path }: Route): string =>
  method.toLowerCase() +
  path
    .replace('/api/v1', '')
    .replaceAll('{', 'by-')
    .replace(/\W+(\w?)/g, (_, letter: string) => letter.toUpperCase());

/** An empty parameter, as a cleared form field sends, is an absent one. */
function withoutEmpty(query: Record<string, string | string[]>): Record<string, string | string[]> {
  const entries = Object.entries(query).flatMap(([name, given]) => {
    const values = [given].flat().filter((value) => value !== '');
    if (values.some((value) => value.includes('\0'))) throw badParameter(name, 'holds a NUL character.');
    return values.length === 0 ? [] : [[name, values.length === 1 ? values[0] : values]];
  });
  return Object.fromEntries(entries);
}

/** A route in the form from which Hono validates requests and writes the OpenAPI document. */
export function routeConfig(route: Route): RouteConfig {
  const { method, path, summary, params, query, body, response, produces, status = 200 } = route;
  const content = response ? { 'application/json': { schema: response } } : produces ? { [produces]: {} } : undefined;
  return {
    method: method.toLowerCase() as Lowercase<typeof method>,
    path,
    operationId: operationId(route),
    summary,
    security: route.public ? [] : undefined,
    parameters: [],
    request: {
      params,
      query: query && (z.preprocess(withoutEmpty, query) as z.ZodType as z.ZodPipe),
      body: body && {
        required: true,
        content: { 'application/json': { schema: body instanceof z.ZodObject ? body.strict() : body } },
      },
    },
    responses: {
      [status]: { description: STATUS_CODES[status] ?? '', content },
      default: { $ref: '#/components/responses/Problem' },
    },
  };
}

/** The generator leaves a regular expression's flags at the end of its pattern, which then matches nothing. */
const withoutFlags = (key: string, value: unknown): unknown =>
  key === 'pattern' && typeof value === 'string' ? value.replace(/\$\/[a-z]+$/, '$') : value;

export function openApiRoute(
  api: Pick<OpenAPIHono, 'openAPIRegistry' | 'getOpenAPI31Document'>,
  version: string,
): Route {
  api.openAPIRegistry.registerComponent('securitySchemes', 'token', {
    type: 'http',
    scheme: 'bearer',
    description: 'An API token; not needed where sign-in is off.',
  });
  api.openAPIRegistry.registerComponent('responses', 'Problem', {
    description: 'An RFC 9457 problem document',
    content: { 'application/problem+json': { schema: z.toJSONSchema(Problem, { io: 'input' }) as object } },
  });
  const head = {
    openapi: '3.1.0',
    info: { title: 'Headway', version, license: { name: 'Apache-2.0', identifier: 'Apache-2.0' } },
    servers: [{ url: '/' }],
    security: [{ token: [] }, {}] as Record<string, string[]>[],
  };
  let json: string | undefined;
  return get('/api/v1/openapi.json', {
    summary: 'This document',
    produces: 'application/json',
    handle() {
      json ??= JSON.stringify(api.getOpenAPI31Document(head), withoutFlags);
      return new Reply(200, { 'content-type': 'application/json' }, json);
    },
  });
}
