# The image for CI jobs. goreleaser builds it, and gives it the program and bin/archive.
FROM mambaorg/micromamba:2 AS tools
ARG HELM
# The builds that the tests drive; scripts/tools has the same versions.
RUN micromamba create --yes --prefix /tmp/tools --override-channels --channel conda-forge "kubernetes-helm=$HELM" helmfile=1.5.2

FROM debian:13-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates git openssh-client && rm -r /var/lib/apt/lists
COPY --from=tools /tmp/tools/bin/helm /tmp/tools/bin/helmfile /usr/local/bin/
ENV HELM_PLUGINS=/opt/helm-plugins
COPY diff2 bin/archive/plugin.yaml bin/archive/plugin.complete /opt/helm-plugins/diff2/
RUN helm diff2 backend install
