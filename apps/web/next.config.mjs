/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  agentRules: false,
  images: { unoptimized: true },
  experimental: {
    // An installed package is read-only.
    isrFlushToDisk: false,
    // Both only cost build time: nothing reads the maps, and CI builds once.
    turbopackSourceMaps: false,
    turbopackFileSystemCacheForBuild: !process.env.CI,
  },
};
