import estimated from '../vsphere/latencies.json' with { type: 'json' };
import ibm from './latencies.json' with { type: 'json' };

/** Seconds by operation. Those of vCenter and phpIPAM are estimates: none was measured. */
export const latencies = { ...ibm, ...estimated };
