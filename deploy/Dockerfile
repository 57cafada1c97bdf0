# From the root of the checkout: docker build -f deploy/Dockerfile -t game-analyzer:0.2.0 .
# .ci/dist builds the last stage alone, and hands it its own /image in place of the first.

FROM rust:1.95-bookworm AS build
RUN cargo install --locked --features cli cargo-about@0.9.3
WORKDIR /build
COPY . .
RUN cargo build --profile tuned --locked --bin game-analyzer \
    && deploy/notices/write Cargo.toml NOTICE.txt \
    && deploy/image-files "$(dpkg --print-architecture)" target/tuned/game-analyzer NOTICE.txt /image

FROM scratch
COPY --from=build /image /
# Numeric, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
ENV PATH=/usr/local/bin
# Every interface, IPv4 and IPv6.
ENV GAME_ANALYZER_LISTEN=:50051
EXPOSE 50051
HEALTHCHECK --interval=10s --timeout=5s CMD ["game-analyzer", "health", "--server", "127.0.0.1:50051"]
ENTRYPOINT ["game-analyzer"]
CMD ["serve"]
