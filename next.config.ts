import type { NextConfig } from 'next';

const config: NextConfig = {
  poweredByHeader: false,
  devIndicators: false,
  images: { unoptimized: true },
  // Every browser gets the title in <head>, where Next would stream it into the body.
  htmlLimitedBots: /.*/,
  // The traces serve only the standalone output, and collecting them is a sixth of the build.
  outputFileTracingExcludes: { '**': ['**/*'] },
  // Next would otherwise guess it from the lockfiles in the folders above, and warn.
  outputFileTracingRoot: import.meta.dirname,
  typescript: { tsconfigPath: 'tsconfig.pages.json' },
  // Next would otherwise write instructions for coding tools into the tree, and serve them an endpoint.
  agentRules: false,
  experimental: { agentUpgrade: false, mcpServer: false, preloadEntriesOnStart: false },
};

export default config;
