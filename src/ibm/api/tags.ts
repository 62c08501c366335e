import GlobalSearchV2 from '@ibm-cloud/platform-services/global-search/v2.js';
import GlobalTaggingV1 from '@ibm-cloud/platform-services/global-tagging/v1.js';
import * as z from 'zod';
import { ExitCode, InstallerError } from '../../errors.js';
import { allPages, listOf } from './rest.js';
import type { Session } from './session.js';

const limit = 1000;
const hits = z.object({ items: z.array(z.object({ crn: z.string() })), search_cursor: z.string().nullish() });
const tagPage = z.object({ items: listOf(z.object({ name: z.string() })), total_count: z.number().optional() });
const outcome = z.object({
  results: listOf(z.object({ is_error: z.boolean().optional(), message: z.string().optional() })),
});

export function tagsClient(session: Session) {
  const options = (variable: `IBMCLOUD_${string}_ENDPOINT`, host: string) =>
    session.clientOptions(session.endpoint(variable, `https://${host}.global-search-tagging.cloud.ibm.com`));
  const tagging = new GlobalTaggingV1(options('IBMCLOUD_GT_API_ENDPOINT', 'tags'));
  const search = new GlobalSearchV2(options('IBMCLOUD_GS_API_ENDPOINT', 'api'));

  const names = (filter: { attachedTo?: string; attachedOnly?: boolean }) =>
    allPages(async (token) => {
      const offset = Number(token ?? 0);
      const send = () => tagging.listTags({ ...filter, tagType: 'user', offset, limit });
      // The limit is 100 lists a minute, so the attempts must span more than that.
      const patience = { statuses: [429], attempts: 12 };
      const page = await session.call('Tagging', 'list tags', tagPage, send, { patience });
      const end = offset + page.items.length;
      const more =
        page.total_count === undefined ? page.items.length === limit : page.items.length > 0 && end < page.total_count;
      return { items: page.items.map((tag) => tag.name), next: more ? String(end) : undefined };
    });

  async function change(verb: 'attach' | 'detach', crn: string, tagNames: string[]): Promise<void> {
    if (tagNames.length === 0) return;
    const request = { resources: [{ resource_id: crn }], tagNames, tagType: 'user' };
    const { results } = await session.call('Tagging', `${verb} tags`, outcome, () => tagging[`${verb}Tag`](request));
    const failed = results.find((result) => result.is_error);
    if (!failed) return;
    const message = `Tagging: ${verb} tags failed for ${crn}: ${failed.message ?? 'no reason given'}`;
    throw new InstallerError(ExitCode.infrastructure, message);
  }

  return {
    of: (crn: string) => names({ attachedTo: crn }),
    inUse: () => names({ attachedOnly: true }),
    /** A tag's name stays in the account after the last resource that had it. */
    everUsed: () => names({}),
    attach: (crn: string, tags: string[]) => change('attach', crn, tags),
    detach: (crn: string, tags: string[]) => change('detach', crn, tags),
    /** The CRNs that the search index has under a tag. It lags both ways, so they are only leads. */
    search: (tag: string) =>
      allPages(async (searchCursor) => {
        const query = `tags:${JSON.stringify(tag)}`;
        const page = await session.call('Search', query, hits, async () =>
          search.search({ query, fields: ['crn'], accountId: await session.accountId(), limit, searchCursor }),
        );
        const next = page.items.length > 0 ? (page.search_cursor ?? undefined) : undefined;
        return { items: page.items.map((item) => item.crn), next };
      }),
  };
}
