import type { Gate } from '../../access/gate';
import { type Route, route } from '../../server/route';
import { Streams } from '../../server/stream';
import type { Core } from './core';

export function wireStream({ fleet, topics, gate, onStop }: Core & { gate: Gate }): {
  streams: Streams;
  routes: Route[];
} {
  const streams = new Streams(gate);
  fleet.subscribe((batch) => streams.announce(batch));
  topics.subscribe((topic) => streams.announce(topic));
  onStop(() => streams.close());
  const stream = route({
    method: 'GET',
    path: '/api/v1/stream',
    summary: 'Server-sent events: `hello` on each connect, `change` as answers become outdated, `ping` every 10 s',
    produces: 'text/event-stream',
    handle: ({ request, viewer }) => streams.open(request, viewer),
  });
  return { streams, routes: [stream] };
}
