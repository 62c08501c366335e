import type { Content } from './power-contents.js';
import type { Judged } from './row.js';

type Server = Content<'dhcpServers'>;

/** A DHCP server is known by its network's name alone, and one that failed may have no network. */
export const isNameless = ({ item }: Server): boolean => !item.network?.name;

export function judgeIfNameless(server: Judged<Server>, workspaceIsOursAlone: boolean): Judged<Server> {
  if (server.verdict !== 'foreign' || !isNameless(server)) return server;
  return workspaceIsOursAlone
    ? { ...server, verdict: 'ours', reason: "it has no network, and is in the cluster's own workspace" }
    : { ...server, verdict: 'kept', reason: 'it has no network, so nothing shows whose it is' };
}
