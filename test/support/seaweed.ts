import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { execa } from 'execa';
import { vi } from 'vitest';
import which from 'which';
import { newFolder } from './install-dir.ts';
import { freePorts } from './ports.ts';

/** A SeaweedFS on loopback with the bucket `clusters`, and the variables that lead to it. */
export async function startSeaweed() {
  const folder = newFolder();
  const credentials = { accessKeyId: 'test-access-key', secretAccessKey: 'test-secret-access-key' };
  const keys = [{ accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey }];
  const identities = [{ name: 'test', credentials: keys, actions: ['Admin', 'Read', 'Write', 'List'] }];
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities }));
  const portFlags = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = await freePorts(portFlags.length);
  const flags = {
    ...Object.fromEntries(portFlags.map((flag, index) => [flag, ports[index]])),
    dir: folder,
    ip: '127.0.0.1',
    'ip.bind': '127.0.0.1',
    'master.telemetry': false,
    'master.volumeSizeLimitMB': 16,
    'volume.max': 32,
    'volume.minFreeSpace': 0,
    'filer.localSocket': join(folder, 'filer.sock'),
    s3: true,
    's3.ip.bind': '127.0.0.1',
    's3.config': join(folder, 's3.json'),
    's3.localSocket': join(folder, 's3.sock'),
    's3.port.iceberg': 0,
  };
  const args = ['server', ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)];
  const options = { cwd: folder, env: {}, extendEnv: false, stdio: 'ignore', reject: false };
  const server = execa(which.sync('weed'), args, { ...options, killSignal: 'SIGKILL' });

  const endpoint = `http://127.0.0.1:${ports[0]}`;
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const settings = { region: 'us-east-1', forcePathStyle: true, defaultsMode: 'standard' };
  const client = new S3Client({ endpoint, credentials, ...settings });
  const patiently = (command) => vi.waitFor(() => client.send(command), { timeout: 120_000, interval: 200 });
  await patiently(new CreateBucketCommand({ Bucket: 'clusters' }));
  await patiently(new PutObjectCommand({ Bucket: 'clusters', Key: 'ready', Body: 'ready' }));
  return {
    env: {
      AWS_ENDPOINT_URL_S3: endpoint,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_EC2_METADATA_DISABLED: 'true',
      INSTALLER_STATE_PASSPHRASE: 'a passphrase for the tests',
    },
    async stop() {
      server.kill();
      await server;
    },
  };
}
