import prettyMs from 'pretty-ms';
import { criticalBars, criticalSteps, lengthOf } from './critical-path.js';
import type { Span, StepRun } from './recording.js';
import { element, type SvgNode, serialize } from './svg.js';

export interface Run extends Span {
  title: string;
  steps: StepRun[];
  /** How much faster than the cloud a simulated one ran. */
  speed?: number | undefined;
}

interface Row extends Span {
  kind: 'step' | 'resource' | 'wait';
  label: string;
  critical: boolean;
  /** What became of it, unless it simply ended. */
  remark?: string | undefined;
}

const width = 1100;
const margin = 20;
const plot = { left: 390, right: width - 140, top: 124 };
const rowHeight = { step: 21, resource: 13, wait: 13 };
const tickSeconds = [0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200];

const style = `
text { font: 10.5px system-ui, 'Segoe UI', Helvetica, Arial, sans-serif; fill: #57606a }
.title { font-size: 17px; font-weight: 600; fill: #1f2328 } .note { font-size: 12px }
.step text { font-size: 12px; font-weight: 600; fill: #1f2328 } .wait .label { font-style: italic }
.step .time, .step .key { font-size: 10.5px } .step .key { font-weight: 400; fill: #57606a }
.critical text { fill: #b3400b } .failed text { fill: #a40e4c }
g { color: #6a9fd4 } .step { color: #44546a } .critical { color: #e8590c } .step.critical { color: #b3400b }
rect { fill: currentColor } .wait rect { fill-opacity: .2; stroke: currentColor }
.failed rect { stroke: #a40e4c; stroke-width: 1.5; stroke-dasharray: 3 2; fill-opacity: .45 }
.page { fill: #fff } .band { fill: #f4f6f8 } line { stroke: #dde2e7 }`;

const clip = (text: string, most: number): string => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const duration = (milliseconds: number): string =>
  prettyMs(Math.max(milliseconds, 0), { secondsDecimalDigits: milliseconds < 10_000 ? 1 : 0 });

/** A run as one SVG document that needs no other file and no script. */
export function drawTimeline(run: Run): string {
  const { title, speed, from, steps } = run;
  const startUp: StepRun = { name: 'start-up', from, to: steps[0]?.from ?? run.to, result: 'done', bars: [] };
  const scale = speed ?? 1;
  const total = Math.max(lengthOf(run), 1);
  const xOf = (time: number): number => plot.left + ((time - from) / total) * (plot.right - plot.left);

  const bands: SvgNode[] = [];
  const rows: SvgNode[] = [];
  let y = plot.top;
  for (const [index, group] of groupsOf([startUp, ...steps]).entries()) {
    const top = y;
    for (const row of group) {
      rows.push(drawRow(row, y, xOf, scale));
      y += rowHeight[row.kind];
    }
    if (group.length > 1) y += 5;
    if (index % 2 === 0) bands.push(element('rect', { class: 'band', x: 0, y: top, width, height: y - top }));
  }

  const height = y + 30;
  const note = speed
    ? `${duration(total * scale)}, simulated: ${duration(total)} in a sandbox at speed ${speed}. All times are multiplied by ${speed}, the installer's own too.`
    : `${duration(total)} from ${new Date(from).toUTCString()}.`;
  return serialize(
    element(
      'svg',
      { xmlns: 'http://www.w3.org/2000/svg', viewBox: `0 0 ${width} ${height}`, width, height },
      element('style', {}, style),
      element('rect', { class: 'page', width, height }),
      element('text', { class: 'title', x: margin, y: 32 }, clip(title, 110)),
      element('text', { class: 'note', x: margin, y: 54 }, note),
      ...legend(),
      ...bands,
      ...axis(total * scale, y),
      ...rows,
    ),
  );
}

function groupsOf(steps: StepRun[]): Row[][] {
  const path = criticalSteps(steps);
  return steps.map((step) => {
    const { name, from, to, result = 'failed', bars } = step;
    const critical = path.includes(step);
    const barsOnPath = critical ? criticalBars(step) : [];
    const remark = ['applied', 'done'].includes(result) ? undefined : result;
    return [
      { kind: 'step', label: name, from, to, critical, remark },
      ...bars.map((bar) => ({
        ...bar,
        label: bar.kind === 'wait' ? `waiting for ${bar.label}` : bar.label,
        critical: barsOnPath.includes(bar),
        remark: bar.unfinished ? 'unfinished' : undefined,
      })),
    ];
  });
}

function drawRow(row: Row, top: number, xOf: (time: number) => number, scale: number): SvgNode {
  const { kind, label, critical, remark } = row;
  const middle = top + rowHeight[kind] / 2;
  const [x, length] = [xOf(row.from), Math.max(xOf(row.to) - xOf(row.from), 1.5)];
  const time = [duration(lengthOf(row) * scale), remark].filter(Boolean).join(', ');
  const failed = remark === 'failed' || remark === 'interrupted' || remark === 'unfinished';
  const height = kind === 'step' ? 11 : 8;
  return element(
    'g',
    { class: [kind, critical && 'critical', failed && 'failed'].filter(Boolean).join(' ') },
    element('title', {}, `${label}: ${time}`),
    element('text', { class: 'label', x: margin + (kind === 'step' ? 0 : 12), y: middle + 4 }, clip(label, 60)),
    element('rect', { x, y: middle - height / 2, width: length, height, rx: 1.5 }),
    element('text', { class: 'time', x: x + length + 5, y: middle + 4 }, time),
  );
}

function legend(): SvgNode[] {
  const keys = { 'resource critical': 'critical path', step: 'step', resource: 'resource', wait: 'wait' };
  return Object.entries(keys).map(([kind, label], index) => {
    const x = margin + index * 115;
    return element(
      'g',
      { class: kind },
      element('rect', { x, y: 72, width: 22, height: 9, rx: 1.5 }),
      element('text', { class: 'key', x: x + 28, y: 80.5 }, label),
    );
  });
}

function axis(totalMs: number, bottom: number): SvgNode[] {
  const mostTicks = 10;
  const least = totalMs / mostTicks / 1000;
  const everyMs = 1000 * (tickSeconds.find((seconds) => seconds >= least) ?? Math.ceil(least / 3600) * 3600);
  return Array.from({ length: Math.floor(totalMs / everyMs) + 1 }, (_, index) => {
    const x = plot.left + ((index * everyMs) / totalMs) * (plot.right - plot.left);
    const label = index ? duration(index * everyMs) : '0';
    return [
      element('line', { x1: x, x2: x, y1: plot.top - 4, y2: bottom + 4 }),
      ...[plot.top - 9, bottom + 17].map((y) => element('text', { x, y, 'text-anchor': 'middle' }, label)),
    ];
  }).flat();
}
