/** The parts of `crn:v1:<cloud>:public:<service>:<location>:a/<account>:<instance>:<type>:<id>`. */
export function parseCrn(crn: string) {
  const [, , , , service = '', location = '', , instance = '', type = '', id = ''] = crn.split(':');
  return { service, location, instance, type, id };
}
