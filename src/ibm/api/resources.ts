import ResourceControllerV2 from '@ibm-cloud/platform-services/resource-controller/v2.js';
import ResourceManagerV2 from '@ibm-cloud/platform-services/resource-manager/v2.js';
import * as z from 'zod';
import { ExitCode, InstallerError, listed } from '../../errors.js';
import { unlessGone } from './errors.js';
import { allPages, linkTo, listOf, pageOf } from './rest.js';
import type { CallOptions, Session } from './session.js';

const catalogIds = {
  'power-iaas': 'abd259f0-9990-11e8-acc8-b9f54a8f1661',
  'cloud-object-storage': 'dff97f5c-bc5e-4455-b470-411c3edbe49c',
  'dns-svcs': 'b4ed8a30-936f-11e9-b289-1d079699cbe5',
  'internet-svcs': '75874a60-cb12-11e7-948e-37ac098eb1b9',
};
export type Service = keyof typeof catalogIds;

const instance = z.object({
  guid: z.string(),
  crn: z.string(),
  name: z.string(),
  state: z.string(),
  resource_group_id: z.string(),
  created_at: z.string().optional(),
  last_operation: z.object({ type: z.string(), state: z.string(), description: z.string().nullish() }).nullish(),
});
export type Instance = z.infer<typeof instance>;

const group = z.object({ id: z.string(), name: z.string(), default: z.boolean().optional() });
const reclamations = z.object({ resources: listOf(z.object({ id: z.string(), resource_instance_id: z.string() })) });
const key = z.object({ id: z.string(), name: z.string() });
const hmacPair = z.object({ access_key_id: z.string(), secret_access_key: z.string() });
const newKey = key.extend({ credentials: z.object({ cos_hmac_keys: hmacPair.optional() }).optional() });

export interface HmacKey {
  id: string;
  accessKeyId: string;
  secretAccessKey: string;
}

/** A deleted instance stays readable. */
const exists = ({ state }: Instance): boolean => state !== 'removed' && state !== 'pending_reclamation';

export function resourcesClient(session: Session, objectReaderRole: () => Promise<string>) {
  const real = 'https://resource-controller.cloud.ibm.com';
  const options = (variable: `IBMCLOUD_${string}_ENDPOINT`) => session.clientOptions(session.endpoint(variable, real));
  const controller = new ResourceControllerV2(options('IBMCLOUD_RESOURCE_CONTROLLER_API_ENDPOINT'));
  const manager = new ResourceManagerV2(options('IBMCLOUD_RESOURCE_MANAGEMENT_API_ENDPOINT'));
  const call = <T>(name: string, reply: z.ZodType<T>, send: () => Promise<{ result: unknown }>, how?: CallOptions<T>) =>
    session.call('Resource controller', name, reply, send, how);
  const page = <T>(item: z.ZodType<T>) => pageOf('resources', item, 'next_url', linkTo('start'));

  const inState = (service: Service, state: string | undefined) =>
    allPages((start) =>
      call(`list ${service} instances`, page(instance), () =>
        controller.listResourceInstances({ resourceId: catalogIds[service], state, limit: 100, start }),
      ),
    );

  const keysAs = <T>(item: z.ZodType<T>, id: string) =>
    allPages((start) =>
      call('list keys', page(item), () => controller.listResourceKeysForInstance({ id, limit: 100, start })),
    );

  const groups = () =>
    call('list resource groups', z.object({ resources: z.array(group) }), async () =>
      manager.listResourceGroups({ accountId: await session.accountId() }),
    );

  async function deleteKey(id: string): Promise<void> {
    await unlessGone(call('delete key', z.unknown(), () => controller.deleteResourceKey({ id })));
  }

  return {
    groupNames: async () => (await groups()).resources.map(({ name }) => name),
    /** `Default` means the account's default group, whatever its name. */
    async groupId(name: string): Promise<string> {
      const { resources } = await groups();
      const found = resources.find((each) => (name === 'Default' ? each.default : each.name === name));
      if (found) return found.id;
      const names = resources.map((each) => each.name);
      throw new InstallerError(ExitCode.config, listed(`The account has no resource group "${name}". It has:`, names), {
        next: 'Correct platform.powervs.powervsResourceGroup.',
      });
    },

    /** Without a state the service lists only active and provisioning instances. */
    async instances(service: Service): Promise<Instance[]> {
      const all = (await Promise.all([undefined, 'failed', 'inactive'].map((state) => inState(service, state))))
        .flat()
        .filter(exists);
      return [...new Map(all.map((each) => [each.guid, each])).values()];
    },
    /** By GUID or CRN. */
    async instance(id: string): Promise<Instance | undefined> {
      const found = await unlessGone(call(`get ${id}`, instance, () => controller.getResourceInstance({ id })));
      return found && exists(found) ? found : undefined;
    },
    async deleteInstance(id: string): Promise<void> {
      await unlessGone(
        call(`delete ${id}`, z.unknown(), () => controller.deleteResourceInstance({ id, recursive: true })),
      );
    },
    awaitingReclamation: (service: Service) => inState(service, 'pending_reclamation'),
    /** Removes a deleted instance for good. */
    async purge(guid: string): Promise<void> {
      const { resources } = await call(`list reclamations of ${guid}`, reclamations, () =>
        controller.listReclamations({ resourceInstanceId: guid }),
      );
      for (const { id } of resources.filter((each) => each.resource_instance_id === guid)) {
        const send = () => controller.runReclamationAction({ id, actionName: 'reclaim' });
        await unlessGone(call(`reclaim ${guid}`, z.unknown(), send));
      }
    },

    keys: (id: string) => keysAs(key, id),
    deleteKey,
    /** The one key of this name, which can only download objects. */
    async createHmacKey(instanceGuid: string, name: string): Promise<HmacKey> {
      const request = { name, source: instanceGuid, role: await objectReaderRole(), parameters: { HMAC: true } };
      // A machine may be booting from a URL that an earlier key signed, so that key is used again if it can be read.
      async function recover() {
        const earlier = (await keysAs(newKey, instanceGuid)).filter((each) => each.name === name);
        const usable = earlier.find((each) => each.credentials?.cos_hmac_keys);
        if (!usable) for (const each of earlier) await deleteKey(each.id);
        return usable;
      }
      const made =
        (await recover()) ??
        (await call(`create key ${name}`, newKey, () => controller.createResourceKey(request), { recover }));
      const pair = made.credentials?.cos_hmac_keys;
      if (pair) return { id: made.id, accessKeyId: pair.access_key_id, secretAccessKey: pair.secret_access_key };
      await deleteKey(made.id);
      throw new InstallerError(ExitCode.infrastructure, `IBM Cloud redacted the credentials of the new key ${name}`, {
        next: 'Give the API key the Administrator role on Cloud Object Storage, or the action resource-controller.credential.retrieve_all.',
      });
    },
  };
}
