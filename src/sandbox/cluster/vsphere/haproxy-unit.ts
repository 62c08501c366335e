import type { Ignition } from '../ignition.js';
import { fileIn } from './guestinfo.js';
import { parseHaproxyConfig } from './haproxy-config.js';

/** The config of the HAProxy that a machine runs in a container, if it has one. Throws if that would not start. */
export async function haproxyConfigOf(config: Ignition): Promise<string | undefined> {
  const commandOf = (contents?: string | null) =>
    /^ExecStart=(.*haproxy.*)$/m.exec(contents?.replaceAll('\\\n', ' ') ?? '')?.[1];
  const unit = config.systemd.units.find(({ contents }) => commandOf(contents));
  const command = commandOf(unit?.contents);
  if (!unit || !command) return undefined;
  if (!unit.enabled || !/^\[Install\]\n(WantedBy|RequiredBy)=\S/m.test(unit.contents ?? '')) {
    throw new Error(`${unit.name} is not enabled, or no target wants it`);
  }
  if (!/ --net(work)?[ =]host /.test(command)) throw new Error(`${unit.name} runs it outside the host's network`);
  const inside = / -f (\S+)/.exec(command)?.[1];
  const mounts = [...command.matchAll(/ (?:-v|--volume)[ =]([^:\s]+):([^:\s]+)/g)];
  const path = mounts.find(([, , target]) => target === inside)?.[1] ?? '';
  const text = await fileIn(config, path);
  if (text === undefined) throw new Error(`${unit.name} mounts no file of the machine's config at ${inside}`);
  parseHaproxyConfig(text);
  return text;
}
