import XMLBuilder from 'fast-xml-builder';

export type SvgNode = Record<string, unknown>;
type Attributes = Record<string, string | number>;

/** XML has no way to write most control characters, escaped or not. */
const printable = (text: string): string => text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, ' ');

export const element = (name: string, attributes: Attributes, ...children: (SvgNode | string)[]): SvgNode => ({
  [name]: children.map((child) => (typeof child === 'string' ? { '#text': printable(child) } : child)),
  ':@': Object.fromEntries(
    Object.entries(attributes).map(([key, value]) => [key, typeof value === 'number' ? +value.toFixed(1) : value]),
  ),
});

export function serialize(root: SvgNode): string {
  const options = { preserveOrder: true, ignoreAttributes: false, attributeNamePrefix: '', suppressEmptyNode: true };
  return `${new XMLBuilder(options).build([root])}\n`;
}
