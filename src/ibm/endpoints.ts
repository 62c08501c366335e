/** Overrides for IBM's service URLs, keyed by the environment variables that the Terraform provider reads them from. */
export type Endpoints = Partial<Record<`IBMCLOUD_${string}_ENDPOINT`, string>>;
