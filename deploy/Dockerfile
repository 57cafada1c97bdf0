# From the root of the checkout: docker build -f deploy/Dockerfile -t game-analyzer:0.2.0 .

FROM rust:1.95-bookworm AS build
WORKDIR /build
COPY Cargo.toml Cargo.lock build.rs ./
COPY proto proto
COPY src src
# Cargo refuses a manifest whose other targets are missing.
COPY benches benches
COPY examples/*.rs examples/
COPY tests tests
RUN cargo build --profile tuned --locked --bin game-analyzer

FROM debian:bookworm-slim
# The roots for calls out over TLS, such as those of `--server https://...`.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /build/target/tuned/game-analyzer /usr/local/bin/
# Numeric, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
# Every interface, IPv4 and IPv6.
ENV GAME_ANALYZER_LISTEN=:50051
EXPOSE 50051
ENTRYPOINT ["game-analyzer"]
CMD ["serve"]
