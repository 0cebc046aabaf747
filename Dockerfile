# One image for the coordinator, the workers and the command line. See docs/docker.md.
FROM node:24-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund \
  && npm run build \
  && npm ci --ignore-scripts --no-audit --no-fund --omit=dev --workspaces=false \
  && chmod -R a+rX . \
  && chmod a+x apps/cli/bin/rayfarm.js

FROM node:24-slim
COPY --from=build /source/node_modules /opt/rayfarm/node_modules
COPY --from=build /source/package.json /source/LICENSE /opt/rayfarm/
COPY --from=build /source/dist /opt/rayfarm/dist
COPY --from=build /source/examples /opt/rayfarm/examples
COPY --from=build /source/apps/cli/bin /opt/rayfarm/apps/cli/bin
COPY --from=build /source/apps/blender/src /opt/rayfarm/apps/blender/src
COPY --from=build /source/docker /opt/rayfarm/docker

# A new volume takes its owner from the folder that it is mounted on.
RUN ln -s /opt/rayfarm/apps/cli/bin/rayfarm.js /usr/local/bin/rayfarm \
  && install -d -o node -g node /var/lib/rayfarm /var/lib/rayfarm/data /var/lib/rayfarm/cache /var/lib/rayfarm/shared

ENV NODE_ENV=production RAYFARM_HOME=/var/lib/rayfarm
USER node
WORKDIR /opt/rayfarm
EXPOSE 7400
CMD ["rayfarm", "--help"]
