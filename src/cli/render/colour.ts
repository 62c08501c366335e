import picocolors from 'picocolors';
import type { Event } from '../../engine/events.js';

/** For stderr. Node's own check honours NO_COLOR and TERM. */
export const colours = picocolors.createColors(process.stderr.isTTY === true && process.stderr.hasColors());

/** Colours the label that an event's first line starts with. The words say the same without it. */
export function painted(event: Event, [first = '', ...rest]: string[]): string[] {
  return [first.replace(/^[^:]+:/, (label) => colourOf(event)?.(label) ?? label), ...rest];
}

function colourOf(event: Event): ((text: string) => string) | undefined {
  if (event.type === 'error') return colours.red;
  if (event.type === 'step-finished' && event.result === 'interrupted') return colours.yellow;
  if (event.type === 'step-finished') return event.result === 'failed' ? colours.red : colours.green;
  return event.type === 'message' && event.level === 'warn' ? colours.yellow : undefined;
}
