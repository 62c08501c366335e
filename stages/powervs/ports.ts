export const ports = {
  api: 6443,
  /** Serves the nodes' secrets to anyone who asks. */
  machineConfig: 22623,
};
