import { join } from 'node:path';
import type { Logger } from 'pino';
import type { Access, Emit, Event } from '../engine/events.js';
import { type InstallerError, messageOf } from '../errors.js';
import { withPlace } from './next-command.js';
import { type GlobalOptions, type LogLevel, logLevels } from './options.js';
import { painted } from './render/colour.js';
import { levelOf, linesOf } from './render/lines.js';
import type { LiveView } from './render/live.js';
import type { Timeline } from './timeline/timeline.js';

/** Feeds the one stream of events to the terminal, `--json`, the log file and the timeline, with known secrets taken out. */
export class Reporter {
  private readonly start = performance.now();
  private readonly secrets = new Set<string>();
  private readonly stageSpans = new Map<string, { from: number; to: number }>();
  private live: LiveView | undefined;
  private log: Logger | undefined;
  private timeline: Timeline | undefined;
  /** Set when the cloud is simulated: how much faster than the real one it runs. */
  speed: number | undefined;

  constructor(
    private readonly options: GlobalOptions,
    private readonly kind: 'long' | 'query',
  ) {}

  async showLiveOnTerminal(): Promise<void> {
    const isTerminal = process.stderr.isTTY && process.env.TERM !== 'dumb';
    if (!isTerminal || this.options.json || !this.shows('info')) return;
    this.live ??= new (await import('./render/live.js')).LiveView();
  }

  /** A query changes nothing, so it leaves no log. */
  async logTo(dir: string): Promise<void> {
    if (this.kind === 'query') return;
    const [{ default: pino }, { Timeline }] = await Promise.all([import('pino'), import('./timeline/timeline.js')]);
    this.timeline ??= new Timeline(dir);
    const file = pino.destination({ dest: join(dir, 'installer.log'), mode: 0o600, sync: true });
    // A log that cannot be written must not stop an install.
    file.on('error', () => undefined);
    this.log = pino({ level: 'debug', timestamp: pino.stdTimeFunctions.isoTime }, file);
  }

  conceal(...secrets: string[]): void {
    // Hiding a very short one would garble the words that happen to hold it.
    for (const secret of secrets) if (secret.length >= 6) this.secrets.add(secret);
  }

  readonly emit: Emit = (raw) => {
    const event = this.redacted('message' in raw ? { ...raw, message: withPlace(raw.message, this.options) } : raw);
    const level = levelOf(event);
    this.noteTime(event);
    this.log?.[level](event);
    this.timeline?.note(event, Date.now());
    this.live?.update(event);
    if (this.options.json && (this.kind === 'long' || event.type === 'error')) {
      if (event.type !== 'message' || this.shows(level))
        process.stdout.write(`${JSON.stringify({ time: new Date().toISOString(), ...event })}\n`);
      if (event.type !== 'error') return;
    }
    const isProgress = event.type.startsWith('step-');
    if (isProgress && (this.kind === 'query' || (this.live && event.type !== 'step-finished'))) return;
    if (event.type === 'summary') this.write(process.stdout, linesOf(event));
    else if (event.type === 'gathered')
      this.write(
        process.stdout,
        linesOf(event).map((line) => withPlace(line, this.options)),
      );
    else if (this.shows(level)) this.write(process.stderr, painted(event, linesOf(event)));
  };

  say(level: 'debug' | 'info' | 'warn', message: string): void {
    this.emit({ type: 'message', level, message });
  }

  /** A query's answer. */
  result(document: unknown, lines: string[]): void {
    this.write(process.stdout, this.options.json ? [JSON.stringify(document, null, 2)] : lines);
  }

  /** A long command's last word. */
  summarize(message: string, access?: Access): void {
    const inSeconds = (milliseconds: number): number => Math.round(milliseconds) / 1000;
    const stages = Object.fromEntries(
      [...this.stageSpans].map(([stage, { from, to }]) => [stage, inSeconds(to - from)]),
    );
    const timeline = this.saveTimeline(message);
    this.emit({
      type: 'summary',
      message,
      seconds: inSeconds(performance.now() - this.start),
      stages,
      access,
      timeline,
    });
  }

  fail({ exitCode, message, next, cause }: InstallerError): void {
    if (cause instanceof Error && cause.stack) this.say('debug', cause.stack);
    const advice = next && withPlace(next, this.options);
    this.emit({ type: 'error', exitCode, message, next: advice, timeline: this.saveTimeline(message) });
  }

  close(): void {
    this.live?.close();
  }

  private saveTimeline(outcome: string): string | undefined {
    try {
      return this.timeline?.save(this.redacted(outcome), this.speed);
    } catch (error) {
      this.say('warn', `The timeline could not be written: ${messageOf(error)}`);
      return undefined;
    }
  }

  private shows(level: LogLevel): boolean {
    return logLevels.indexOf(level) >= logLevels.indexOf(this.options.logLevel);
  }

  private write(stream: NodeJS.WriteStream, lines: string[]): void {
    const print = (): unknown => stream.write(lines.map((line) => `${line}\n`).join(''));
    if (this.live) this.live.above(print);
    else print();
  }

  private redacted<T extends Event | string>(event: T): T {
    const hide = (text: string): string =>
      [...this.secrets].reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), text);
    return JSON.parse(JSON.stringify(event, (_, value) => (typeof value === 'string' ? hide(value) : value)));
  }

  /** A stage's time runs from the start of its first step to the end of its last. */
  private noteTime(event: Event): void {
    if (event.type !== 'step-finished' || !event.stage || event.result === 'skipped') return;
    const to = performance.now();
    const from = Math.min(to - event.seconds * 1000, this.stageSpans.get(event.stage)?.from ?? to);
    this.stageSpans.set(event.stage, { from, to });
  }
}
