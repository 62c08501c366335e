import prettyMs from 'pretty-ms';
import type { Event } from '../../engine/events.js';
import type { LogLevel } from '../options.js';
import { table } from './table.js';

export function levelOf(event: Event): LogLevel {
  if (event.type === 'message') return event.level;
  if (event.type === 'resource-started') return 'debug';
  if (event.type === 'resource' && (event.action === 'created' || event.action === 'updated')) return 'debug';
  return event.type === 'error' ? 'error' : 'info';
}

export const elapsed = (seconds: number): string =>
  prettyMs(seconds * 1000, { secondsDecimalDigits: seconds < 60 ? 1 : 0 });

const timelineIn = ({ timeline }: { timeline?: string | undefined }): string[] =>
  timeline ? [`Timeline: ${timeline}`] : [];

/** The likely one comes last, where a reader's eye lands. */
export function causeLines([likely, ...others]: Extract<Event, { type: 'gathered' }>['causes']): string[] {
  return [
    ...others.map(({ problem }) => `Also found: ${problem}`),
    likely ? `Likely cause: ${likely.problem} ${likely.next}` : 'Likely cause: none. Bootstrap is complete.',
  ];
}

/** An event as plain text. */
export function linesOf(event: Event): string[] {
  switch (event.type) {
    case 'step-started':
      return [`${event.step}: started`];
    case 'step-waiting':
      return [`${event.step}: waiting for ${event.what}`];
    case 'step-finished':
      return [`${event.step}: ${event.result} (${elapsed(event.seconds)})`];
    case 'resource-started':
      return [`${event.step}: working on ${event.resource}`];
    case 'resource':
      return [`${event.step}: ${event.action} ${event.resource}`];
    case 'message':
      return [`${event.level === 'warn' ? 'Warning: ' : ''}${event.step ? `${event.step}: ` : ''}${event.message}`];
    case 'gathered':
      return [`Bundle: ${event.bundle}`, ...causeLines(event.causes)];
    case 'error':
      return [`Error: ${event.message}`, ...(event.next ? [`Next: ${event.next}`] : []), ...timelineIn(event)];
    case 'summary': {
      const { message, seconds, stages, access } = event;
      const times = [...Object.entries(stages), ['total', seconds] as const].map(([stage, time]) => [
        `  ${stage}`,
        elapsed(time),
      ]);
      const ways = access && [
        ['Console:', access.consoleUrl ?? 'the cluster has no console route'],
        ['Kubeconfig:', access.kubeconfig],
        ['Login:', `kubeadmin, with the password in ${access.kubeadminPassword}`],
      ];
      return [message, ...table(times), ...timelineIn(event), ...table(ways ?? [])];
    }
  }
}
