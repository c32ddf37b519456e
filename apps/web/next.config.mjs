/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  agentRules: false,
  images: { unoptimized: true },
  // Both only cost build time: nothing reads the maps, and CI builds once.
  experimental: { turbopackSourceMaps: false, turbopackFileSystemCacheForBuild: !process.env.CI },
};
