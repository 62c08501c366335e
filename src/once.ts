/** Does the work on the first call, and gives every call that result. */
export function once<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= work();
    return result;
  };
}

/** The same, for each object that it is given. */
export function oncePer<Key extends object, T>(work: (key: Key) => Promise<T>): (key: Key) => Promise<T> {
  const results = new WeakMap<Key, Promise<T>>();
  return (key) => results.getOrInsertComputed(key, work);
}
