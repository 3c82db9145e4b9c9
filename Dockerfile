FROM swift:6.3-bookworm AS build
WORKDIR /source
COPY .ci/require .ci/
RUN .ci/require make libcurl4-openssl-dev libyaml-dev libpcre2-dev libdeflate-dev zlib1g-dev libssl-dev
COPY . .
RUN make install DESTDIR=/staged

FROM debian:bookworm-slim
# Debian withdraws a version when it is superseded, so a pinned one would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates curl libcurl4 libdeflate0 libpcre2-8-0 libssl3 \
    libstdc++6 libyaml-0-2 \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /staged /

# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
# Beyond loopback, the admin port serves only /healthz and /metrics until WINNOW_ADMIN_TOKEN is set.
ENV WINNOW_LISTEN=0.0.0.0:4800 WINNOW_ADMIN=0.0.0.0:4801
EXPOSE 4800 4801
HEALTHCHECK --interval=10s --timeout=3s \
  CMD ["sh", "-c", "curl --fail --silent --noproxy '*' http://127.0.0.1:${WINNOW_ADMIN##*:}/healthz"]
ENTRYPOINT ["winnow"]
CMD ["serve"]
