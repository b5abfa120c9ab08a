import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import { Problem } from '../api/problem';
import { jsonReply, type Reply } from '../http/messages';
import { type Route, route } from './route';

type JsonSchema = z.core.JSONSchema.BaseSchema;

const jsonSchema = (schema: z.ZodType, io: 'input' | 'output'): JsonSchema => {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io,
    unrepresentable: 'any',
    override({ jsonSchema: each }) {
      // A later release may add fields to an answer, so a generated client must accept them.
      if (io === 'output' && each.additionalProperties === false) delete each.additionalProperties;
      if (each.format === 'date-time') delete each.pattern;
      if (each.minimum === Number.MIN_SAFE_INTEGER) delete each.minimum;
      if (each.maximum === Number.MAX_SAFE_INTEGER) delete each.maximum;
    },
  });
  return rest;
};

function parameters(schema: z.ZodType | undefined, place: 'path' | 'query'): object[] {
  if (!schema) return [];
  const { properties = {}, required = [] } = jsonSchema(schema, 'input');
  return Object.entries(properties).map(([name, property]) => {
    const { description, ...rest } = property as JsonSchema;
    return { name, in: place, required: place === 'path' || required.includes(name), description, schema: rest };
  });
}

/** `GET /api/v1/actions/{id}` is `getActionsById`. */
const operationId = ({ method, path }: Route): string =>
  method.toLowerCase() +
  path
    .replace('/api/v1', '')
    .replaceAll('{', 'by-')
    .replace(/\W+(\w?)/g, (_, letter: string) => letter.toUpperCase());

function operation(each: Route): object {
  const { summary, params, query, body, response, produces, status = 200 } = each;
  const content = response
    ? { 'application/json': { schema: jsonSchema(response, 'output') } }
    : produces && { [produces]: {} };
  return {
    operationId: operationId(each),
    summary,
    security: each.public ? [] : undefined,
    parameters: [...parameters(params, 'path'), ...parameters(query, 'query')],
    requestBody: body && { required: true, content: { 'application/json': { schema: jsonSchema(body, 'input') } } },
    responses: {
      [status]: { description: STATUS_CODES[status], content },
      default: { $ref: '#/components/responses/Problem' },
    },
  };
}

function openApiDocument(routes: readonly Route[], version: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const each of routes) paths[each.path] = { ...paths[each.path], [each.method.toLowerCase()]: operation(each) };
  return {
    openapi: '3.1.0',
    info: { title: 'Headway', version, license: { name: 'Apache-2.0', identifier: 'Apache-2.0' } },
    servers: [{ url: '/' }],
    security: [{ token: [] }, {}],
    paths,
    components: {
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer', description: 'An API token; not needed where sign-in is off.' },
      },
      responses: {
        Problem: {
          description: 'An RFC 9457 problem document',
          content: { 'application/problem+json': { schema: jsonSchema(Problem, 'output') } },
        },
      },
    },
  };
}

/** `routes` is read at the first request, by when it holds every route, this one too. */
export function openApiRoute(routes: readonly Route[], version: string): Route {
  let reply: Reply | undefined;
  return route({
    method: 'GET',
    path: '/api/v1/openapi.json',
    summary: 'This document',
    produces: 'application/json',
    handle() {
      reply ??= jsonReply(openApiDocument(routes, version));
      return reply;
    },
  });
}
