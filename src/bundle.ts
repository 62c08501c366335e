import { build, type Plugin } from 'esbuild';

/** Most commands load these, and finding their hundreds of files takes Node longer than running them. */
const inlined = [
  '@ibm-cloud/platform-services',
  'commander',
  'execa',
  'ibm-cloud-sdk-core',
  'parse-duration',
  'picocolors',
  'pretty-ms',
  'semver',
  'sshpk',
  'undici',
  'write-file-atomic',
  'yaml',
  'zod',
];

const otherPackagesStayOut: Plugin = {
  name: 'other-packages-stay-out',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^[^./]/ }, ({ path, importer }) => {
      const isInlined =
        importer.includes('/node_modules/', process.cwd().length) ||
        inlined.some((name) => `${path}/`.startsWith(`${name}/`));
      return isInlined ? undefined : { external: true };
    }),
};

await build({
  entryPoints: ['./src/cli/main.ts'],
  outdir: 'dist/src/cli',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  preserveSymlinks: true,
  plugins: [otherPackagesStayOut],
  // CommonJS packages require Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});
