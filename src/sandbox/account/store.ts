import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { ExitCode, InstallerError, messageOf } from '../../errors.js';
import type { Row } from './model.js';

type Entry = [table: string, id: string, row: Row | null];
type Watcher<T> = (before: T | undefined, after: T | undefined) => void;

/** Rows by ID, in the order of their creation. */
export class Table<T extends Row> {
  private readonly watchers: Watcher<T>[] = [];

  constructor(private readonly rows: Map<string, T>) {}

  get(id: string): Readonly<T> | undefined {
    return this.rows.get(id);
  }

  all(): Readonly<T>[] {
    return [...this.rows.values()];
  }

  /** The rows that have these values. A value of `undefined` matches any. */
  where(values: Partial<T>): Readonly<T>[] {
    const wanted = Object.entries(values).filter(([, value]) => value !== undefined);
    return this.all().filter((row) => wanted.every(([field, value]) => row[field as keyof T] === value));
  }

  find(values: Partial<T>): Readonly<T> | undefined {
    return this.where(values)[0];
  }

  put(row: T): Readonly<T> {
    const before = this.rows.get(row.id);
    this.rows.set(row.id, row);
    for (const watcher of this.watchers) watcher(before, row);
    return row;
  }

  /** Does nothing if the row is gone. */
  update(id: string, patch: Partial<T>): void {
    const row = this.rows.get(id);
    if (row) this.put({ ...row, ...patch });
  }

  delete(id: string): void {
    const before = this.rows.get(id);
    if (this.rows.delete(id)) for (const watcher of this.watchers) watcher(before, undefined);
  }

  watch(watcher: Watcher<T>): void {
    this.watchers.push(watcher);
  }

  /** A look-up of rows by a key, at no cost for the rows that lack it. */
  index(keyOf: (row: T) => string | undefined): (key: string) => Readonly<T>[] {
    const groups = new Map<string | undefined, Map<string, T>>();
    const file: Watcher<T> = (before, after) => {
      if (before) groups.get(keyOf(before))?.delete(before.id);
      const key = after && keyOf(after);
      if (after && key !== undefined) groups.getOrInsertComputed(key, () => new Map()).set(after.id, after);
    };
    for (const row of this.rows.values()) file(undefined, row);
    this.watch(file);
    return (key) => [...(groups.get(key)?.values() ?? [])];
  }
}

/**
 * Keeps tables in `account.json`. While it is open, the changes of each tick go to a journal as one line,
 * so that a write costs the same in any size of account and a kill never leaves half an operation.
 */
export class Store {
  private readonly tables = new Map<string, Map<string, Row>>();
  private readonly file: string;
  private readonly journal: string;
  private unwritten: Entry[] = [];

  constructor(dir: string) {
    mkdirSync(dir, { recursive: true });
    this.file = join(dir, 'account.json');
    this.journal = join(dir, 'account.journal');
    try {
      this.load();
    } catch (cause) {
      throw new InstallerError(ExitCode.other, `The sandbox account in ${dir} cannot be read: ${messageOf(cause)}`, {
        next: 'Remove that directory to start with a new account.',
        cause,
      });
    }
    this.compact();
  }

  table<T extends Row>(name: string): Table<T> {
    const table = new Table(this.rowsOf(name) as Map<string, T>);
    table.watch((before, after) => {
      const id = (after ?? before)?.id ?? '';
      if (this.unwritten.push([name, id, after ?? null]) === 1) queueMicrotask(() => this.flush());
    });
    return table;
  }

  /** Folds the journal into the file. */
  compact(): void {
    this.flush();
    if (!existsSync(this.journal)) return;
    const tables = Object.fromEntries([...this.tables].map(([name, rows]) => [name, [...rows.values()]]));
    writeFileAtomic.sync(this.file, JSON.stringify(tables), { mode: 0o600, fsync: false });
    rmSync(this.journal);
  }

  private flush(): void {
    if (this.unwritten.length === 0) return;
    appendFileSync(this.journal, `${JSON.stringify(this.unwritten)}\n`, { mode: 0o600 });
    this.unwritten = [];
  }

  private load(): void {
    const saved: Record<string, Row[]> = existsSync(this.file) ? JSON.parse(readFileSync(this.file, 'utf8')) : {};
    for (const [name, rows] of Object.entries(saved)) this.tables.set(name, new Map(rows.map((row) => [row.id, row])));
    if (!existsSync(this.journal)) return;
    // What follows the last newline is a write that a kill cut short.
    for (const line of readFileSync(this.journal, 'utf8').split('\n').slice(0, -1)) {
      for (const [name, id, row] of JSON.parse(line) as Entry[]) {
        if (row) this.rowsOf(name).set(id, row);
        else this.rowsOf(name).delete(id);
      }
    }
  }

  private rowsOf(name: string): Map<string, Row> {
    return this.tables.getOrInsertComputed(name, () => new Map());
  }
}
