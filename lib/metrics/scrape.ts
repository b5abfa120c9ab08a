import { performance } from 'node:perf_hooks';
import { Registry } from 'prom-client';
import type { FleetView } from '../analysis/view/fleet-view';
import type { Warning } from '../api/cluster';
import type { Coverage } from '../api/deletion';
import { writeCauses } from './causes';
import { writeClusters } from './clusters';
import { Sheet } from './sheet';

export const CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** What a scrape needs beside the fleet. */
export interface Vitals {
  version: string;
  /** Where people reach Headway. */
  url: string;
  notices: Warning[];
  coverage: Coverage[];
  isWriter: boolean;
  streams: number;
}

export function scrape(view: FleetView, vitals: Vitals, now: number): Promise<string> {
  const sheet = new Sheet();
  writeClusters(sheet, view, vitals.coverage, now);
  writeCauses(sheet, view, vitals.url, now);
  writeOwnHealth(sheet, vitals);
  return sheet.print();
}

/** prom-client's default metrics are not used: they sample the event loop a hundred times a second, even at idle. */
function writeOwnHealth(sheet: Sheet, { version, url, notices, isWriter, streams }: Vitals): void {
  const single = (name: string, help: string, value: number): void => sheet.gauge(name, help, [[{}, value]]);
  const { rss, heapUsed } = process.memoryUsage();
  const { user, system } = process.cpuUsage();
  sheet.gauge('headway_build_info', 'Always 1.', [[{ version }, 1]]);
  sheet.gauge(
    'headway_notice',
    "1 for each of Headway's own troubles, such as an unreachable database or repository.",
    notices.map(({ code }) => [{ code, url }, 1]),
  );
  single('headway_writer', '1 on the replica that writes history and runs actions.', Number(isWriter));
  single('headway_event_streams', 'Browsers and programs that follow the event stream.', streams);
  single('process_resident_memory_bytes', 'Resident memory.', rss);
  single('process_start_time_seconds', 'When the process started.', Math.round(performance.timeOrigin / 1000));
  single('nodejs_heap_size_used_bytes', 'JavaScript heap in use.', heapUsed);
  sheet.counter('process_cpu_seconds_total', 'Processor time used.', (user + system) / 1e6);
  sheet.counter(
    'nodejs_eventloop_active_seconds_total',
    'Time for which the event loop was busy.',
    performance.eventLoopUtilization().active / 1000,
  );
}
