import * as z from 'zod';

const name = z.string().regex(/^\w[\w.-]*$/, 'must be a DNS name');

/** The values that concern addresses, DNS and the balancer. */
export const networkValueTypes = {
  addresses: z
    .object({ balancer: z.ipv4(), bootstrap: z.ipv4(), controlPlane: z.array(z.ipv4()).min(1) })
    .meta({ description: "IP addresses of the balancer (ours or the user's), bootstrap and the control plane" }),
  worker_addresses: z.array(z.ipv4()).meta({ description: 'IP addresses of the workers, in order' }),
  registries: z
    .object({ updatesDns: z.boolean(), phpipamSubnet: z.number().optional() })
    .meta({ description: 'Where outside vCenter the cluster has entries that must be removed again' }),
  dns_zones: z
    .object({ forward: name, reverse: z.array(name), namesBalancer: z.boolean() })
    .meta({ description: 'The zones on the DNS server that take the records, and whether the balancer has one' }),
  balancer_setup: z
    .object({
      image: z.string(),
      /** Each as `address:port`. */
      resolvers: z.array(z.string()),
      /** Unset means anyone. */
      apiAllowedCidrs: z.array(z.cidrv4()).optional(),
      /** For pulling the image. Without users and passwords. */
      proxy: z.object({ HTTPS_PROXY: z.url(), NO_PROXY: z.string() }).optional(),
      trustBundle: z.array(z.string()),
    })
    .meta({ description: "What the settings ask of the balancer's machine" }),

  cluster_records: name.meta({ description: 'The domain under which api, api-int and *.apps resolve' }),
  node_records: name.meta({ description: 'The domain under which the nodes resolve' }),
  bootstrap_record: name.meta({ description: 'DNS name of the bootstrap machine' }),
};

export type NetworkValues = { [Name in keyof typeof networkValueTypes]: z.infer<(typeof networkValueTypes)[Name]> };
export type Addressing = Pick<NetworkValues, 'addresses' | 'worker_addresses'>;
