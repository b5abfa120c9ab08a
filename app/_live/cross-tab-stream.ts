import { openStream, type StreamEvent } from './event-stream';

const NAME = 'headway-stream';

/**
 * The stream's events, over one connection for all tabs: a browser allows six to a host.
 * The tab that holds the lock listens for the rest; when it closes, the next takes over.
 */
export function shareStream(emit: (signal: StreamEvent) => void): () => void {
  if (!navigator.locks) return openWhileVisible(emit);
  const channel = new BroadcastChannel(NAME);
  const stopped = new AbortController();
  let last: StreamEvent | undefined;

  channel.onmessage = ({ data }: MessageEvent<StreamEvent | 'joined'>) => {
    if (data !== 'joined') emit(data);
    else if (last) channel.postMessage({ type: last.type === 'down' ? 'down' : 'ping' } satisfies StreamEvent);
  };
  channel.postMessage('joined');

  const lead = (): Promise<void> =>
    new Promise((resolve) => {
      if (stopped.signal.aborted) return resolve();
      const release = openStream((signal) => {
        last = signal;
        channel.postMessage(signal);
        emit(signal);
      });
      stopped.signal.addEventListener('abort', () => resolve(release()));
    });
  // A refused lock leaves this tab without events, and so it polls.
  navigator.locks.request(NAME, { signal: stopped.signal }, lead).catch(() => {});

  return () => {
    stopped.abort();
    channel.close();
  };
}

/** A plain-HTTP origin has no locks, so there hidden tabs give up their connection. */
function openWhileVisible(emit: (signal: StreamEvent) => void): () => void {
  let release: (() => void) | undefined;
  const follow = (): void => {
    release?.();
    release = document.hidden ? undefined : openStream(emit);
    if (document.hidden) emit({ type: 'down' });
  };
  follow();
  document.addEventListener('visibilitychange', follow);
  return () => {
    document.removeEventListener('visibilitychange', follow);
    release?.();
  };
}
