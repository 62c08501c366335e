import { parseAllDocuments, visit } from 'yaml';
import type { Files } from '../openshift/files.js';
import type { PowerVsFacts } from './facts.js';

/** From `rhcos-9-8-20260428-0-ppc64le-powervs.ova.gz` it makes `shared-rhcos-9-8-20260428-0`. */
export function sharedImageName({ object }: PowerVsFacts['bootImage']): string {
  return `shared-${object.replace(/(-ppc64le-powervs)?\.ova\.gz$/, '').replace(/[^\w-]/g, '-')}`;
}

export const isSharedImageName = (name: string): boolean => name.startsWith('shared-rhcos-');

/** The manifests whose Machines, or templates for them, boot the image `from`, changed to boot `to`. */
export function withImageRenamed(manifests: Files, from: string, to: string): Files {
  const changed: Files = new Map();
  for (const [path, content] of manifests) {
    if (!/\.ya?ml$/.test(path) || !content.includes(from)) continue;
    const documents = parseAllDocuments(content.toString());
    const name = ['providerSpec', 'value', 'image', 'name'];
    let renamed = false;
    for (const document of documents) {
      visit(document, {
        Map(_, node) {
          if (node.getIn(name) !== from) return;
          node.setIn(name, to);
          renamed = true;
        },
      });
    }
    if (renamed) changed.set(path, Buffer.from(documents.join('')));
  }
  return changed;
}
