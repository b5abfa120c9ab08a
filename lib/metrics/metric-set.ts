import { Counter, Gauge, Registry } from 'prom-client';

export type Labels = Record<string, string>;

/** A value that is not known is left out, since a zero would read as all being well. */
export type Sample = [labels: Labels, value: number | null | undefined];

/** The most series of a metric that names single objects. */
export const MAX_SERIES = 200;

/** The metrics of one scrape. Each scrape has its own, because each viewer sees a different fleet. */
export class MetricSet {
  private readonly registry = new Registry();
  private readonly omitted: Sample[] = [];

  gauge(name: string, help: string, samples: Sample[]): void {
    const labelNames = Object.keys(samples[0]?.[0] ?? {});
    const gauge = new Gauge({ name, help, labelNames, registers: [this.registry] });
    // Without labels, prom-client begins with a zero.
    gauge.remove({});
    for (const [labels, value] of samples) if (typeof value === 'number') gauge.set(labels, value);
  }

  /** A gauge whose series follow the fleet's size: the first of `samples` are kept, and the rest counted. */
  boundedGauge(name: string, help: string, samples: Sample[]): void {
    this.gauge(name, `${help} At most ${MAX_SERIES} series.`, samples.slice(0, MAX_SERIES));
    this.omitted.push([{ metric: name }, Math.max(0, samples.length - MAX_SERIES)]);
  }

  counter(name: string, help: string, value: number): void {
    new Counter({ name, help, registers: [this.registry] }).inc(value);
  }

  print(): Promise<string> {
    this.gauge('headway_series_omitted', 'Series left out of a metric that reached its bound.', this.omitted);
    return this.registry.metrics();
  }
}

export const secondsSince = (time: string | null | undefined, now: number): number | null =>
  time ? Math.max(0, Math.round((now - Date.parse(time)) / 1000)) : null;
