type Answers = Map<string, Promise<unknown>>;

function remember<T>(answers: Answers, key: string, ask: () => Promise<T>): Promise<T> {
  return answers.getOrInsertComputed(key, () => ask()) as Promise<T>;
}

/** One look at the cloud, in which the rows of a table share their calls. */
export class Look {
  protected readonly current: Answers = new Map();

  /** A poll only follows what earlier looks found. It may miss what is new, so it never shows that nothing is left. */
  constructor(
    private readonly earlier: Answers = new Map(),
    readonly isPoll = false,
  ) {}

  /** Asks once in this look. */
  once<T>(key: string, ask: () => Promise<T>): Promise<T> {
    return remember(this.current, key, ask);
  }

  /** Asks once for this look and those that follow from it. */
  lasting<T>(key: string, ask: () => Promise<T>): Promise<T> {
    return remember(this.earlier, key, ask);
  }

  next({ isPoll = false } = {}): Look {
    return new Look(this.earlier, isPoll);
  }
}

/** A look that never goes stale: it shares only the calls that are under way. */
export class Glance extends Look {
  override once<T>(key: string, ask: () => Promise<T>): Promise<T> {
    return super.once(key, () => ask().finally(() => this.current.delete(key)));
  }

  override lasting<T>(key: string, ask: () => Promise<T>): Promise<T> {
    return this.once(key, ask);
  }
}
