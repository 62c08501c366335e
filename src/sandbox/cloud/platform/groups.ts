import * as z from 'zod';
import type { Account } from '../../account/account.js';
import { accountId, crn } from '../../account/identity.js';
import type { ResourceGroup } from '../../account/model.js';
import { type App, found, query, text } from '../http.js';
import { authorize, groupTarget, may } from '../iam/access.js';
import { thisAccount } from '../iam/identities.js';

export const groupCrn = (id: string): string => crn('resource-controller', '', '', 'resource-group', id);

const view = (group: ResourceGroup) => ({
  id: group.id,
  crn: groupCrn(group.id),
  account_id: accountId,
  name: group.name,
  state: 'ACTIVE',
  default: group.isDefault,
  created_at: group.createdAt,
  updated_at: group.createdAt,
});

export function resourceGroupRoutes(app: App, { tables: { resourceGroups } }: Account): void {
  app.get('/v2/resource_groups', (c) => {
    const asked = query(c, { account_id: thisAccount.optional(), name: text, default: z.stringbool().optional() });
    const groups = resourceGroups.where({ name: asked.name, isDefault: asked.default });
    return c.json({ resources: groups.filter(({ id }) => may(c, 'view', groupTarget(id))).map(view) });
  });
  app.get('/v2/resource_groups/:id', (c) => {
    const id = c.req.param('id');
    authorize(c, 'view', groupTarget(id));
    return c.json(view(found(resourceGroups.get(id), `Resource group ${id}`)));
  });
}
