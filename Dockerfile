# The tests run the build stage's steps outside a container; the image itself is untested.
FROM node:22-bookworm-slim AS build
WORKDIR /src
COPY . .
RUN npm pack --pack-destination /tmp
RUN npm install --global --prefix /opt/headway /tmp/flux-headway-*.tgz
# Next's compiler and image library are needed only to build.
RUN cd /opt/headway/lib/node_modules/flux-headway/node_modules && rm -rf @next/swc-* @img sharp

FROM node:22-bookworm-slim
# git reads commits, over SSH too, and tini reaps the helpers that it leaves behind.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates git openssh-client tini \
  && rm -rf /var/lib/apt/lists/* \
  && install --directory --owner=1000 --group=1000 /data
COPY --from=build /opt/headway /opt/headway
# Beyond loopback, Headway starts only with --auth or --allow-anonymous.
ENV PATH=/opt/headway/bin:$PATH HEADWAY_HOST=0.0.0.0 HEADWAY_DATA_DIR=/data
# Nothing is written outside /data and /tmp, so the root file system can be read-only.
VOLUME /data
USER 1000:1000
EXPOSE 3000
ENTRYPOINT ["tini", "--", "headway"]
