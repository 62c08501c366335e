import { type BuildOptions, build, type Plugin } from 'esbuild';

// Finding a package's hundreds of files takes Node longer than running them, so those that most commands load are inlined.
const forEveryCommand = [
  'commander',
  'env-paths',
  'parse-duration',
  'picocolors',
  'pretty-ms',
  'write-file-atomic',
  'zod',
];
const forTheCloud = [
  '@ibm-cloud/platform-services',
  'aws4',
  'cdktf',
  'constructs',
  'execa',
  'fast-xml-builder',
  'fast-xml-parser',
  'fastest-levenshtein',
  'ibm-cloud-sdk-core',
  'ini',
  'ipaddr.js',
  'jose',
  'p-limit',
  'pino',
  'semver',
  'sshpk',
  'undici',
  'which',
  'yaml',
];

const leaveOut = (filter: RegExp, unless: (path: string, importer: string) => boolean): Plugin => ({
  name: 'leave-out',
  setup: ({ onResolve }) =>
    onResolve({ filter }, ({ path, importer }) => (unless(path, importer) ? undefined : { external: true })),
});

const onlyPackages = (names: string[]): Plugin =>
  leaveOut(
    /^[^./]/,
    (path, importer) =>
      importer.includes('/node_modules/', process.cwd().length) ||
      names.some((name) => `${path}/`.startsWith(`${name}/`)),
  );

/** CDKTF loads 200 files in order to zip assets, and no stack has any. */
const withoutArchiver: Plugin = {
  name: 'without-archiver',
  setup: ({ onLoad }) => onLoad({ filter: /cdktf\/node_modules\/archiver\/index\.js$/ }, () => ({ contents: '' })),
};

const common: BuildOptions = {
  entryPoints: ['./src/cli/start.ts'],
  bundle: true,
  platform: 'node',
  preserveSymlinks: true,
};

await Promise.all([
  build({
    ...common,
    outdir: 'dist/src/cli',
    chunkNames: 'chunks/[name]-[hash]',
    splitting: true,
    format: 'esm',
    minifyWhitespace: true,
    minifySyntax: true,
    plugins: [onlyPackages([...forEveryCommand, ...forTheCloud]), withoutArchiver],
    // What CommonJS packages expect.
    define: { __filename: 'import.meta.filename' },
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
  }),
  build({
    ...common,
    outfile: 'dist/src/cli/status.cjs',
    format: 'cjs',
    minify: true,
    // All that only other commands load: their own files, the steps, the timeline and the sandbox.
    plugins: [
      onlyPackages(forEveryCommand),
      leaveOut(/^\.\/(commands\/|platform\.js|timeline\/)|\/driver\.js$|\/sandbox\//, (path) =>
        path.endsWith('/status.js'),
      ),
    ],
  }),
]);
