/** The outputs that are not what the manifests ask for. A list matches if it has the same names in any order. */
export function disagreements<T extends Record<string, unknown>>(
  outputs: T,
  expected: { [Name in keyof T]?: string | string[] | RegExp },
): string[] {
  const show = (value: unknown): string => [value].flat().map(String).sort().join(', ');
  return Object.entries(expected).flatMap(([name, wanted]) => {
    const given = show(outputs[name]);
    const agrees = wanted === undefined || (wanted instanceof RegExp ? wanted.test(given) : show(wanted) === given);
    return agrees ? [] : [`${name} is ${given}, and the manifests ask for ${show(wanted)}`];
  });
}
