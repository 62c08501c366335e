import type { Tagger } from '../../engine/kinds.js';
import type { IbmCloud } from '../cloud.js';
import { text } from './row.js';

const taggable = new Set([
  'ibm_iam_service_id',
  'ibm_resource_instance',
  'ibm_pi_image',
  'ibm_pi_instance',
  'ibm_is_vpc',
  'ibm_is_subnet',
  'ibm_is_security_group',
  'ibm_is_lb',
  'ibm_tg_gateway',
]);

export function ibmTagger({ tags }: IbmCloud): Tagger {
  return {
    handleOf: (type, state) => (taggable.has(type) ? text(state, 'crn') : undefined),
    read: tags.of,
    attach: tags.attach,
    detach: tags.detach,
  };
}
