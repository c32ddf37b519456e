ARG NODE_VERSION=24

# The full image has the compiler and binutils that the agent's bundle takes.
FROM node:${NODE_VERSION}-bookworm AS build
WORKDIR /source
COPY . .
# Next.js's optional packages only compile pages and resize images.
RUN npm pack \
 && npm install --prefix /opt/warpwatch --omit=optional --ignore-scripts ./warpwatch-*.tgz

FROM node:${NODE_VERSION}-bookworm-slim
COPY --from=build /opt/warpwatch/node_modules /opt/warpwatch/node_modules
RUN install -d -o 1000 -g 1000 -m 700 /data
# A container sees neither the machine's processes nor its GPUs.
ENV PATH=/opt/warpwatch/node_modules/.bin:$PATH \
    WARPWATCH_DATA=/data \
    WARPWATCH_NO_LOCAL_AGENT=1
# The image's user `node`, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 4680
HEALTHCHECK --interval=30s --timeout=10s --start-period=2m \
  CMD ["node", "-e", "fetch('http://127.0.0.1:4680/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["warpwatch"]
CMD ["serve"]
