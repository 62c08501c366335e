export const platformRoles = ['Viewer', 'Operator', 'Editor', 'Administrator'];

const commonRoles = ['Reader', 'Writer', 'Manager'];

/** The service roles of each service that a policy can name. */
export const serviceRoles: ReadonlyMap<string, string[]> = new Map([
  ['is', commonRoles],
  ['transit', ['Manager']],
  ['power-iaas', ['Reader', 'Manager']],
  ['internet-svcs', commonRoles],
  ['dns-svcs', commonRoles],
  ['iam-identity', []],
  ['cloud-object-storage', [...commonRoles, 'Content Reader', 'Object Reader', 'Object Writer']],
]);

export function roleCrn(name: string): string {
  if (platformRoles.includes(name)) return `crn:v1:bluemix:public:iam::::role:${name}`;
  const service = commonRoles.includes(name) ? 'iam' : 'cloud-object-storage';
  return `crn:v1:bluemix:public:${service}::::serviceRole:${name.replace(' ', '')}`;
}

/** The names of the roles that can be granted on a service, or on all of them. */
export const rolesOf = (service: string | undefined): string[] => [
  ...platformRoles,
  ...(service === undefined ? commonRoles : (serviceRoles.get(service) ?? [])),
];

/** The roles that allow each kind of action. */
export const allowedBy = {
  view: [...platformRoles, ...commonRoles],
  edit: ['Editor', 'Administrator'],
  administer: ['Administrator'],
  read: commonRoles,
  write: ['Writer', 'Manager'],
  manage: ['Manager'],
  download: [...commonRoles, 'Content Reader', 'Object Reader'],
  upload: ['Writer', 'Manager', 'Object Writer'],
};
export type Action = keyof typeof allowedBy;
