# A server for a class, with the sandbox and the usual compilers. docs/guides/deploying.md says how to run it.

FROM rust:1.94-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends python3-pip \
    && pip install --break-system-packages --no-cache-dir "maturin>=1.17,<2"
WORKDIR /source
COPY . .
RUN python3 packaging/build.py

# With `--build-context wheel=FOLDER`, the wheel comes from that folder, and nothing is compiled.
FROM scratch AS wheel
COPY --from=build /source/dist/*.whl /

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        bubblewrap default-jdk-headless g++ make nodejs python3-pip tini \
    && rm -rf /var/lib/apt/lists/*
# Into the system's own Python, because that is the one that the sandbox shows to hand-ins.
RUN --mount=from=wheel,target=/wheel pip install --break-system-packages --no-cache-dir /wheel/fairply-*.whl
RUN useradd --uid 1000 --home-dir /data fairply && install --directory --owner fairply /data

USER fairply
WORKDIR /data
VOLUME /data
EXPOSE 7440
# The sandbox leaves its ended processes for an init process to collect.
ENTRYPOINT ["tini", "--", "fairply"]
CMD ["serve", "--listen", "0.0.0.0:7440", "--config", "class.toml"]
