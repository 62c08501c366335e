import { task } from '../declare.js';

/** A value of its own, so that a change to it touches nothing but the security rules. */
export const apiClients = task({
  name: 'api-clients',
  description: 'Read from installer.yaml who may reach the API',
  always: true,
  inputs: ['resource_group_id'],
  outputs: ['api_allowed_cidrs'],
  run: async (_, { settings }) => ({ api_allowed_cidrs: settings.apiAllowedCidrs ?? [] }),
});
