import { text } from '../../engine/kinds.js';
import type { Look } from '../../engine/look.js';
import { hasStatus } from '../api/errors.js';
import type { ServiceId } from '../api/iam.js';
import { parseCrn } from '../crn.js';
import { ownNames } from '../names.js';
import { type Account, emptyIfGone } from './account.js';
import type { Cluster } from './ownership.js';
import { type Candidate, findings, flatMapAll, idParts, isOurs, type Row, resource } from './row.js';

export function iamRows(cluster: Cluster, account: Account): Row[] {
  const { iam } = cluster.cloud;

  const describe = ({ id, name, crn, iam_id, created_at }: ServiceId) =>
    ({
      kind: 'ibm_iam_service_id',
      id,
      name,
      health: 'ready',
      stage: 'iam',
      named: cluster.is.serviceId(name),
      distinctive: true,
      crn,
      createdAt: created_at,
      iamId: iam_id,
      delete: () => iam.deleteServiceId(id),
    }) satisfies Candidate & { iamId: string };
  const serviceIds = async (look: Look) => (await account.serviceIds(look)).map(describe);

  /** Our keys on service IDs that are not ours. The others go with their service ID. */
  async function mintedKeys(look: Look): Promise<Candidate[]> {
    const judged = await cluster.judge(look, await serviceIds(look));
    const keys = await iam.serviceApiKeys().catch(async (error) => {
      if (!hasStatus(error, 403)) throw error;
      // Without the right to list them all, ask where we know of some.
      const known = [...(cluster.scope.stateIds ?? [])].filter((id) => id.startsWith('ApiKey-'));
      const named = judged.filter((each) => each.verdict === 'kept');
      const all = [
        ...(await flatMapAll(known, async (id) => [(await iam.apiKey(id)) ?? []].flat())),
        ...(await flatMapAll(named, ({ iamId }) => iam.apiKeys(iamId))),
      ];
      return [...new Map(all.map((key) => [key.id, key])).values()];
    });
    const { operatorKey } = ownNames(cluster.scope.infraId);
    const others = new Set(judged.filter((each) => !isOurs(each)).map((each) => each.iamId));
    return keys
      .filter((key) => others.has(key.iam_id))
      .map(({ id, name }) => ({
        kind: 'ibm_iam_service_api_key',
        id,
        name,
        health: 'ready',
        stage: 'iam',
        // Nobody else would remove it when the stage is someone else's, and no machine holds it any longer.
        orWith: ['bootstrap', 'cluster'],
        named: false,
        proof: name === operatorKey ? "we minted it on someone else's service ID" : undefined,
        delete: () => iam.deleteApiKey(id),
      }));
  }

  const policy = (iamId: string, { id, description }: { id: string; description?: string | undefined }) =>
    ({ kind: 'ibm_iam_service_policy', id: `${iamId}/${id}`, name: description ?? id, health: 'ready' }) as const;

  return [
    {
      type: 'ibm_iam_service_id',
      landmarks: serviceIds,
      get: async (state) => iam.serviceId(String(state.id)).then((found) => resource(found && describe(found))),
      match: async ({ name }) => cluster.adopt((await serviceIds(cluster.now)).filter((each) => each.name === name)),
      twinsOf: async ({ id }) => findings(await cluster.twins(await serviceIds(cluster.now), id)),
      find: async (look) => findings(await cluster.judge(look, await serviceIds(look))),
    },
    {
      type: 'ibm_resource_tag',
      async get(state) {
        const target = await iam.serviceId(parseCrn(String(state.id)).id);
        return target && { kind: 'ibm_resource_tag', id: target.crn, name: target.name, health: 'ready' };
      },
      // Attaching again is harmless.
      match: async () => undefined,
    },
    {
      type: 'ibm_iam_service_policy',
      async get(state) {
        const [iamId, id] = idParts(state);
        const found = await iam.policy(id);
        return found && found.state !== 'deleted' ? policy(iamId, found) : undefined;
      },
      async match(planned) {
        const iamId = text(planned, 'iam_id');
        if (!iamId) return undefined;
        const all = await cluster.now.once(`policies ${iamId}`, () => iam.policies(iamId).catch(emptyIfGone));
        const found = all.find((each) => each.description === planned.description);
        return found && policy(iamId, found);
      },
    },
    {
      type: 'ibm_iam_service_api_key',
      async get(state) {
        const key = await iam.apiKey(String(state.id));
        return key && { kind: 'ibm_iam_service_api_key', id: key.id, name: key.name, health: 'ready' };
      },
      // A key's value cannot be read back, so a key is never adopted.
      match: async () => undefined,
      find: async (look) => findings(await cluster.judge(look, await mintedKeys(look))),
    },
  ];
}
