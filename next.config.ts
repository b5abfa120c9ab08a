import type { NextConfig } from 'next';

const config: NextConfig = {
  poweredByHeader: false,
  devIndicators: false,
  images: { unoptimized: true },
  // `npm test` checks types; doing it again would double the time of a first start.
  typescript: { ignoreBuildErrors: true },
};

export default config;
