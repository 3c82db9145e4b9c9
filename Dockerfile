FROM swift:6.3-bookworm AS build
WORKDIR /source
COPY . .
RUN Scripts/require make && make deb

FROM debian:bookworm-slim
# The package pulls in its libraries, and curl is for the health check.
# Debian withdraws a version when it is superseded, so a pinned one would break the build.
# hadolint ignore=DL3008
RUN --mount=from=build,source=/source/.build,target=/built apt-get update \
  && apt-get install -y --no-install-recommends /built/winnow_*.deb curl \
  && rm -rf /var/lib/apt/lists/*

# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
# Beyond loopback, the admin port serves only /healthz, /metrics and /ca.pem until WINNOW_ADMIN_TOKEN is set.
ENV WINNOW_LISTEN=0.0.0.0:4800 WINNOW_ADMIN=0.0.0.0:4801
EXPOSE 4800 4801
HEALTHCHECK --interval=10s --timeout=3s \
  CMD ["sh", "-c", "curl --fail --silent --noproxy '*' http://127.0.0.1:${WINNOW_ADMIN##*:}/healthz"]
ENTRYPOINT ["winnow"]
CMD ["serve"]
