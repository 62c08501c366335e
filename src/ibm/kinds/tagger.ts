import { type Tagger, text } from '../../engine/kinds.js';
import { InstallerError } from '../../errors.js';
import { NotYet } from '../../wait.js';
import { IbmError } from '../api/errors.js';
import type { IbmCloud } from '../cloud.js';

const taggable = new Set([
  'ibm_iam_service_id',
  'ibm_resource_instance',
  'ibm_pi_image',
  'ibm_pi_instance',
  'ibm_is_vpc',
  'ibm_is_subnet',
  'ibm_is_security_group',
  'ibm_is_lb',
  'ibm_is_virtual_endpoint_gateway',
  'ibm_tg_gateway',
]);

export function ibmTagger({ tags }: IbmCloud): Tagger {
  return {
    handleOf: (type, state) => (taggable.has(type) ? text(state, 'crn') : undefined),
    read: tags.of,
    async change(crn, { attach, detach }) {
      try {
        // In this order, a resource never has more tags than it may.
        await tags.detach(crn, detach);
        await tags.attach(crn, attach);
        return undefined;
      } catch (error) {
        if (error instanceof InstallerError && !(error instanceof IbmError)) return new NotYet(error.message);
        throw error;
      }
    },
  };
}
