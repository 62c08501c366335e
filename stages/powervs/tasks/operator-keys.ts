import { ExitCode, InstallerError } from '../../../src/errors.js';
import { operators, ownNames } from '../../../src/ibm/names.js';
import { saveBundle } from '../../../src/openshift/files.js';
import { assetKeys } from '../../../src/openshift/layout.js';
import { operatorSecret } from '../assets/operator-secrets.js';
import { task } from '../declare.js';

/** Terraform would keep the keys in its state. */
export const operatorKeys = task({
  name: 'operator-keys',
  stage: 'iam',
  description: "Mint an API key for each service ID, and put it in its operator's secret among the manifests",
  inputs: ['cluster', 'operator_iam_ids'],
  outputs: ['operator_key_ids'],
  async run({ cluster, operator_iam_ids: iamIds }, { ibm, state, assets }) {
    const { iam } = await ibm();
    const name = ownNames(cluster.infraId).operatorKey;
    const keysOf = async (iamId: string) => (await iam.apiKeys(iamId)).filter((key) => key.name === name);

    // Ignition has the keys by now, and the cluster would never learn of new ones.
    if (await assets.ignition()) {
      const keys = await Promise.all(operators.map((operator) => keysOf(iamIds[operator])));
      const keyless = operators.filter((_, index) => !keys[index]?.length);
      if (keyless.length === 0) return { operator_key_ids: keys.flat().map(({ id }) => id) };
      throw new InstallerError(
        ExitCode.infrastructure,
        `the API key in the cluster's secret for ${keyless.join(', ')} no longer exists.`,
        {
          next: `Create an API key named ${name} on the service ID and put it in the operator's secret, or start again with \`installer destroy cluster\`.`,
        },
      );
    }

    const areOurs = !(await state.record('iam'))?.external;
    const minted = await Promise.all(
      operators.map(async (operator) => {
        // IAM shows a key only once, so one left by a run that died is of no use.
        const unrecorded = await (areOurs ? iam.apiKeys(iamIds[operator]) : keysOf(iamIds[operator]));
        for (const { id } of unrecorded) await iam.deleteApiKey(id);
        return { operator, ...(await iam.createApiKey(iamIds[operator], name)) };
      }),
    );
    await saveBundle(
      state.store,
      assetKeys.operatorSecrets,
      new Map(minted.map(({ operator, apikey }) => operatorSecret(operator, apikey))),
    );
    return { operator_key_ids: minted.map(({ id }) => id) };
  },
});
