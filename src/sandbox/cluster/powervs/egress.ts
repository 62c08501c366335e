import type { Tables } from '../../account/operations.js';
import { Unreachable } from '../state.js';
import { allows, networkOf, resolverVpcOf, type Source } from './routes.js';

/** Hosts on IBM's service network that the Power Edge Router reaches by itself. */
const behindTheRouter = /(^|\.)s3\.direct\.|^private\.[a-z-]+\.power-iaas\.cloud\.ibm\.com$/;

export function isExempt(host: string, noProxy: readonly string[]): boolean {
  return noProxy.some((entry) => entry === '*' || `.${host}`.endsWith(`.${entry.replace(/^\./, '')}`));
}

/** Throws unless a machine can call one of IBM's services. A proxy is taken to reach all of them. */
export function reachService(tables: Tables, machine: Source, host: string, proxied: boolean): void {
  if (proxied) return;
  const vpcId = resolverVpcOf(tables, machine);
  const gateway =
    vpcId && tables.endpointGateways.where({ vpcId }).find((each) => `.${host}`.endsWith(`.${each.host}`));
  if (gateway) {
    if (gateway.state !== 'stable' || gateway.ips.length === 0)
      throw new Unreachable(`endpoint gateway ${gateway.name} has no address for ${host}`);
    if (allows(tables, gateway, 'inbound', machine.address, 443)) return;
    throw new Unreachable(`endpoint gateway ${gateway.name} has no rule that admits ${machine.address} on port 443`);
  }
  if (behindTheRouter.test(host)) return;
  if (/(^|\.)private\./.test(host)) throw new Unreachable(`${host} needs an endpoint gateway in the VPC`);
  const network = networkOf(tables, machine);
  if (!network || !tables.dhcpServers.find({ networkId: network.id })?.snat)
    throw new Unreachable(`${host} is a public endpoint, which needs SNAT or a proxy`);
}
