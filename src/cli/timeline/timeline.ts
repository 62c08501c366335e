import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { drawTimeline } from './draw.js';
import { Recording } from './recording.js';

/** The picture of this process's run. Each run has a file of its own, so none hides another. */
export class Timeline extends Recording {
  constructor(private readonly dir: string) {
    super();
  }

  /** Returns the file's path, if there was anything to draw. */
  save(outcome: string, speed?: number): string | undefined {
    if (!this.hasWork) return undefined;
    const from = performance.timeOrigin;
    const folder = join(this.dir, 'timelines');
    const path = join(folder, `${new Date(from).toISOString().replace(/[-:]/g, '')}.svg`);
    const [title = ''] = outcome.split(/\n|(?<=\.) /);
    mkdirSync(folder, { recursive: true });
    writeFileSync(path, drawTimeline({ title, steps: this.steps, from, to: Date.now(), speed }));
    return path;
  }
}
