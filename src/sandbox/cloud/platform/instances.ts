import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { addInstance } from '../../account/builders.js';
import { accountId, ownerIamId } from '../../account/identity.js';
import { isLive } from '../../account/inventory.js';
import type { Instance, Named } from '../../account/model.js';
import { type Step, update } from '../../account/operations.js';
import { type App, body, type Call, found, query, refuse, resourceGroupOf, text } from '../http.js';
import { authorize, groupTarget, instanceTarget, may } from '../iam/access.js';
import type { Action } from '../iam/roles.js';
import { page, pageSize, pageUrl } from '../paging.js';
import { deploymentCrn, offerings } from './catalog.js';
import { groupCrn } from './groups.js';
import { tagList } from './tagging.js';
import { contentsOf } from './teardown.js';

export const controllerName = z
  .string()
  .regex(/^[\p{L}\p{N} ._:-]{1,180}$/u, 'must be 1 to 180 letters, digits, spaces and - . _ :');
export const controllerPaging = { limit: pageSize(100, 100), start: text };

export function controllerList<T extends Named>(
  c: Call,
  rows: T[],
  view: (row: T) => object,
  asked: { limit: number; start?: string | undefined },
) {
  const { rows: shown, next } = page(rows, asked.limit, asked.start);
  const url = pageUrl(c, 'start', next);
  return c.json({
    rows_count: shown.length,
    next_url: next ? url.pathname + url.search : null,
    resources: shown.map(view),
  });
}

/** An instance by GUID or CRN, if the caller may act on it. */
export function instanceOf(c: Call, id: string, action: Action): Instance {
  const { instances } = c.var.account.tables;
  const instance = found(instances.get(id) ?? instances.find({ crn: id }), `Instance ${id}`);
  authorize(c, action, instanceTarget(instance));
  return instance;
}

export const isUsable = ({ state, lastOperation }: Instance): boolean =>
  state === 'active' && lastOperation !== 'delete';

const isWorkspace = ({ service }: Instance): boolean => service === 'power-iaas';

function lastOperation(instance: Instance) {
  const type = instance.lastOperation;
  const running = type === 'delete' ? isLive(instance) : instance.state === 'provisioning';
  const ended = instance.state === 'failed' ? 'failed' : 'succeeded';
  const state = running ? 'in progress' : ended;
  return {
    type,
    state,
    async: isWorkspace(instance),
    description: `${type} ${state}`,
    cancelable: false,
    poll: running,
  };
}

function instanceView(account: Account, instance: Instance) {
  const offering = offerings[instance.service];
  const composite = isWorkspace(instance) && account.faultFile.last.compositeWorkspaces;
  return {
    id: instance.crn,
    guid: instance.id,
    crn: instance.crn,
    url: `/v2/resource_instances/${instance.id}`,
    name: instance.name,
    created_at: instance.createdAt,
    updated_at: instance.createdAt,
    created_by: ownerIamId,
    account_id: accountId,
    region_id: instance.location,
    resource_id: offering.id,
    resource_plan_id: offering.plan.id,
    resource_group_id: instance.resourceGroupId,
    resource_group_crn: groupCrn(instance.resourceGroupId),
    target_crn: deploymentCrn(offering, instance.location),
    state: instance.state,
    type: composite ? 'composite_instance' : 'service_instance',
    last_operation: lastOperation(instance),
    resource_keys_url: `/v2/resource_instances/${instance.id}/resource_keys`,
    plan_history: [{ resource_plan_id: offering.plan.id, start_date: instance.createdAt }],
    onetime_credentials: false,
    allow_cleanup: false,
    locked: false,
  };
}

const reclamationView = (instance: Instance, state: string) => ({
  id: instance.id,
  entity_id: offerings[instance.service].id,
  entity_crn: instance.crn,
  resource_instance_id: instance.id,
  resource_group_id: instance.resourceGroupId,
  account_id: accountId,
  state,
});

function creation(account: Account, instance: Instance): Step[] {
  const set = (patch: Partial<Instance>) => update('instances', instance.id, patch);
  const operation = isWorkspace(instance) ? 'workspace.create' : 'cos_instance.create';
  if (account.faultFile.fails('ibm_resource_instance', instance.name)) return [[operation, set({ state: 'failed' })]];
  const activation: Step = [operation, set({ state: 'active' })];
  return isWorkspace(instance) ? [activation, ['per.active', set({ router: 'active' })]] : [activation];
}

export function instanceRoutes(app: App, account: Account): void {
  const { tables, operations } = account;
  const view = (instance: Instance) => instanceView(account, instance);

  app.post('/v2/resource_instances', async (c) => {
    const asked = await body(c, {
      name: controllerName,
      target: z.string(),
      resource_group: z.string(),
      resource_plan_id: z.string(),
      tags: tagList,
      allow_cleanup: z.literal(false).optional(),
      parameters: z.strictObject({}).optional(),
    });
    const offering =
      Object.values(offerings).find(({ plan }) => plan.id === asked.resource_plan_id) ??
      refuse(400, 'RC-PlanNotFound', `Plan ${asked.resource_plan_id} not found`);
    const location =
      offering.locations.find((place) =>
        [place, `bluemix-${place}`, deploymentCrn(offering, place)].includes(asked.target),
      ) ?? refuse(400, 'RC-DeploymentNotFound', `${offering.name} has no deployment at ${asked.target}`);
    const resourceGroupId = resourceGroupOf(c, asked.resource_group);
    const service = offering.name;
    authorize(c, 'view', groupTarget(resourceGroupId));
    authorize(c, 'edit', { serviceName: service, resourceGroupId });
    const router = service === 'power-iaas' ? 'configuring' : undefined;
    const instance = addInstance(tables, {
      name: asked.name,
      tags: asked.tags,
      service,
      location,
      resourceGroupId,
      router,
      state: 'provisioning',
    });
    operations.schedule(instance, ...creation(account, instance));
    return c.json(view(instance), isWorkspace(instance) ? 202 : 201);
  });

  app.get('/v2/resource_instances', (c) => {
    const asked = query(c, {
      guid: text,
      name: text,
      resource_group_id: text,
      resource_id: text,
      resource_plan_id: text,
      type: text,
      state: z
        .enum(['active', 'inactive', 'failed', 'pending_reclamation', 'provisioning', 'pre_provisioning', 'removed'])
        .optional(),
      ...controllerPaging,
    });
    const states: string[] = asked.state ? [asked.state] : ['active', 'provisioning'];
    const rows = tables.instances
      .where({ id: asked.guid, name: asked.name, resourceGroupId: asked.resource_group_id })
      .filter((instance) => states.includes(instance.state) && may(c, 'view', instanceTarget(instance)))
      .filter((instance) =>
        (['resource_id', 'resource_plan_id', 'type'] as const).every(
          (field) => !asked[field] || asked[field] === view(instance)[field],
        ),
      );
    return controllerList(c, rows, view, asked);
  });

  app.get('/v2/resource_instances/:id', (c) => c.json(view(instanceOf(c, c.req.param('id'), 'view'))));

  app.patch('/v2/resource_instances/:id', async (c) => {
    const patch = await body(c, { name: controllerName });
    return c.json(view(tables.instances.put({ ...instanceOf(c, c.req.param('id'), 'edit'), ...patch })));
  });

  app.delete('/v2/resource_instances/:id', (c) => {
    const { recursive } = query(c, { recursive: z.stringbool().default(false) });
    const instance = instanceOf(c, c.req.param('id'), 'edit');
    const { id, name } = instance;
    if (!isLive(instance)) refuse(410, 'RC-InstanceGone', `Instance ${name} is gone`);
    if (!recursive && tables.resourceKeys.find({ instanceId: id })) {
      refuse(400, 'RC-InstanceHasKeys', `Instance ${name} has resource keys, which must be deleted first`);
    }
    if (tables.connections.find({ networkCrn: instance.crn })) {
      refuse(400, 'RC-ServiceBrokerErrorResponse', `Workspace ${name} is connected to a transit gateway`);
    }
    if (instance.lastOperation !== 'delete') {
      const state = instance.service === 'cloud-object-storage' ? 'pending_reclamation' : 'removed';
      const operation = isWorkspace(instance) ? 'workspace.delete' : 'cos_instance.delete';
      tables.instances.update(id, { lastOperation: 'delete' });
      operations.schedule(instance, [operation, ...contentsOf(tables, instance), update('instances', id, { state })]);
    }
    return c.json(view({ ...instance, lastOperation: 'delete' }), 202);
  });

  app.get('/v1/reclamations', (c) => {
    const asked = query(c, { account_id: text, resource_instance_id: text, resource_group_id: text });
    const waiting = tables.instances
      .where({ state: 'pending_reclamation', id: asked.resource_instance_id, resourceGroupId: asked.resource_group_id })
      .filter((instance) => may(c, 'view', instanceTarget(instance)));
    return c.json({ resources: waiting.map((instance) => reclamationView(instance, 'SCHEDULED')) });
  });

  app.post('/v1/reclamations/:id/actions/reclaim', (c) => {
    const instance = instanceOf(c, c.req.param('id'), 'edit');
    if (instance.state !== 'pending_reclamation') refuse(404, 'not_found', `Reclamation ${instance.id} not found`);
    tables.instances.update(instance.id, { state: 'removed' });
    for (const { id } of tables.lockedBucketNames.where({ instanceId: instance.id }))
      tables.lockedBucketNames.delete(id);
    return c.json(reclamationView(instance, 'RECLAIMING'));
  });
}
