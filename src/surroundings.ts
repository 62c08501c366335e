export type Environment = Record<string, string | undefined>;

export interface Endpoint {
  host: string;
  port: number;
}

/** How a run reaches the world. The command line decides that, and nothing past it asks what it has been given. */
export interface Surroundings {
  /** Where keys, passwords and tokens are looked up, in place of `process.env`. */
  credentials: Environment;
  /** For other programs, and for reaching hosts by their names with `dispatcherFor`. */
  env: Environment;
  /** Added last to Terraform's environment. */
  terraformEnv: Environment;
  /** URLs that replace those of the cloud's services, by the variable that names each. */
  endpoints?: Record<string, string>;
  /** PEM certificates to trust besides those that count anyway. */
  authorities: string[];
  /** Where to send what is meant for this DNS server. */
  dnsServer(address: Endpoint): Endpoint;
  providerCacheDir: string;
  interval(milliseconds: number): number;
}
