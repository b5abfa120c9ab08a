import type { Topic } from '../api/stream';

/** Tells open browsers which of their answers are outdated. The fleet announces its own changes. */
export class Topics {
  private readonly listeners = new Set<(topic: Topic) => void>();

  publish(topic: Topic): void {
    for (const listener of this.listeners) listener(topic);
  }

  subscribe(listener: (topic: Topic) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}
