/** Where everything known about a cluster is kept. Keys are relative paths with forward slashes. */
export interface Store {
  /** The place, as shown to users. */
  readonly location: string;
  /** Whether other hosts can reach it, so that a lock's holder may be on one of them. */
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
  /** The `backend` block that makes Terraform keep a state at `key`, or nothing if its default file is that key. */
  backend(key: string): Record<string, unknown> | undefined;
}
