import rules from '../../../bindings/vsphere.rules.json' with { type: 'json' };
import schema from '../../../bindings/vsphere.schema.json' with { type: 'json' };
import type { Provider } from '../providers.js';
import { shapesOf } from '../schema.js';
import { folder, resourcePool } from './containers.js';
import { machine } from './machine.js';
import { VsphereSession } from './session.js';
import { category, tag } from './tags.js';

const REQUIRED = ['user', 'password', 'vsphere_server'];

export const provider: Provider<VsphereSession> = {
  shapes: shapesOf(schema, rules),
  settings: [...REQUIRED, 'allow_unverified_ssl', 'api_timeout'],
  heedsStop: false,
  async configure(surroundings, settings, stopped) {
    const missing = REQUIRED.find((name) => !settings[name]);
    if (missing) throw new Error(`The argument "${missing}" is required, but no definition was found.`);
    const session = new VsphereSession(surroundings, settings, stopped);
    await session.logIn();
    return session;
  },
  types: {
    vsphere_folder: folder,
    vsphere_resource_pool: resourcePool,
    vsphere_tag: tag,
    vsphere_tag_category: category,
    vsphere_virtual_machine: machine,
  },
};
