/** The provider release that `ibm.schema.json` and `ibm.rules.json` describe, trimmed to the types in use. */
export const ibmProvider = { name: 'ibm', source: 'IBM-Cloud/ibm', version: '2.5.0' } as const;
