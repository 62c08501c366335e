interface Release {
  version: string;
  /** The SHA-256 of each platform's zip file, as in the release's SHA256SUMS. */
  checksums: Record<string, string>;
}

/** What is downloaded when no engine is installed. */
export const release: Release = {
  version: '1.12.6',
  checksums: {
    darwin_amd64: '166388e5feed47e107e11721b6366bf91d21e47eccbced75f3cbe0c7184ffd9b',
    darwin_arm64: 'e083ee43790ab9e19ad66d9933e24a7244a1412e1d5728f37999ae2163fdac95',
    linux_amd64: '5dc43da4f750f33873dc25e94587128709e819e544b7be9016b255316153c3a8',
    linux_arm64: 'e573979ba68a17fe7b881752051a694a7efcd970e39521f6a25775197861ed4d',
  },
};

export const platform = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`;
