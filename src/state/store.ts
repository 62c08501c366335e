/** Where everything known about a cluster is kept. Keys are relative paths with forward slashes. */
export interface Store {
  /** The place, as shown to users. */
  readonly location: string;
  /** Whether it lives apart from the install directory, so that a job may start with an empty one. */
  readonly shared: boolean;
  read(key: string): Promise<Buffer | undefined>;
  /** Replaces the content atomically. */
  write(key: string, content: Buffer | string): Promise<void>;
  /** Writes only if the key is absent, atomically across processes. False if it was there. */
  create(key: string, content: Buffer | string): Promise<boolean>;
  /** Removing an absent key is not an error. */
  remove(key: string): Promise<void>;
  /** Every key below a folder (`steps`), in full. The empty string lists the whole store. */
  list(folder: string): Promise<string[]>;
  /** The `backend` block that makes Terraform keep a state at `key`. */
  backend(key: string): Record<string, unknown>;
}

/** For objects that only try out what a store can do. */
export const probeFolder = 'probes';

export async function removeFolder(store: Store, folder: string): Promise<void> {
  await Promise.all((await store.list(folder)).map((key) => store.remove(key)));
}
