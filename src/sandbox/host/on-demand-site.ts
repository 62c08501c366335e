import type { Account } from '../account/account.js';
import type { Route } from '../proxy.js';
import type { SiteAccess } from '../vsphere/access.js';
import type { ExistingSite } from '../vsphere/existing.js';
import type { Site } from '../vsphere/site.js';

/** vCenter, DNS and phpIPAM, which are loaded and started only once the account has a site. */
export class OnDemandSite {
  private starting: Promise<Site> | undefined;
  private site: Site | undefined;

  constructor(
    private readonly account: Account,
    private readonly scratch: string,
  ) {}

  readonly route: Route = (target) => this.site?.route(target);

  get access(): SiteAccess | undefined {
    return this.site?.access();
  }

  /** Adds what exists, and starts the servers if there is anything to serve. */
  async prepare(existing: ExistingSite | undefined): Promise<void> {
    const { account, scratch } = this;
    if (existing) (await import('../vsphere/seed.js')).seedSite(account.tables, existing);
    if (account.tables.serverNames.all().length === 0) return;
    this.starting ??= import('../vsphere/site.js').then(({ startSite }) => startSite(account, scratch));
    this.site = await this.starting;
  }

  close(): void {
    this.site?.close();
  }
}
