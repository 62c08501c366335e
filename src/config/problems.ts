import { ExitCode, InstallerError, listed } from '../errors.js';

export type Path = readonly (string | number)[];

interface Finding {
  line: number;
  path: Path;
  message: string;
}

const mostListed = 100;

/** Only short plain words are repeated to the user: anything else may be a secret in the wrong place. */
export const isSafeToShow = (text: string): boolean => /^[\w ./:=,<-]{1,40}$/.test(text);

export const quoted = (value: unknown): string =>
  typeof value === 'string' && isSafeToShow(value) ? `"${value}"` : 'this value';

export function fieldName(path: Path): string {
  // Without a space after its colon, a value becomes a part of the key.
  const parts = path.map((part) =>
    typeof part === 'number' ? `[${part}]` : `.${isSafeToShow(part) ? part.replace(/([:=]).+/, '$1...') : '(key)'}`,
  );
  return parts.join('').replace(/^\./, '');
}

/** Collects all that is wrong with one file, so that the user sees it in one report. */
export class Problems {
  readonly #errors: Finding[] = [];
  readonly #warnings: Finding[] = [];

  constructor(
    private readonly file: string,
    private readonly lineOf: (path: Path) => number,
  ) {}

  /** The message states the problem, then the fix. */
  add(path: Path, message: string, line?: number): void {
    if (this.#errors.length < mostListed) this.#errors.push({ line: line ?? this.lineOf(path), path, message });
  }

  warn(path: Path, message: string): void {
    if (this.#warnings.length < mostListed) this.#warnings.push({ line: this.lineOf(path), path, message });
  }

  /** Whether the field, a part of it or a section around it was refused, so that its default proves nothing. */
  touches(path: Path): boolean {
    return this.#errors.some((error) => error.path.slice(0, path.length).every((part, index) => part === path[index]));
  }

  get found(): boolean {
    return this.#errors.length > 0;
  }

  get warnings(): string[] {
    return this.#render(this.#warnings);
  }

  toError(): InstallerError {
    const count = this.#errors.length;
    const heading = `${this.file} has ${count === mostListed ? 'at least ' : ''}${count} problem${count === 1 ? '' : 's'}:`;
    return new InstallerError(ExitCode.config, listed(heading, this.#render(this.#errors)));
  }

  #render(findings: Finding[]): string[] {
    return findings
      .toSorted((a, b) => a.line - b.line)
      .map(({ line, path, message }) => [`${this.file}:${line}`, fieldName(path), message].filter(Boolean).join(': '));
  }
}
