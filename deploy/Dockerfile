# Build from the repository's root: docker build -f deploy/Dockerfile -t topictrace .
FROM python:3.12-slim-bookworm AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
ENV UV_PROJECT_ENVIRONMENT=/opt/topictrace UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
RUN uv sync --frozen --no-dev --no-editable --extra aws --extra parquet

FROM python:3.12-slim-bookworm
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data topictrace \
    && install -d -o topictrace -g topictrace /data
COPY --from=build /opt/topictrace /opt/topictrace
# Compiled loops suit one kind of processor, so they are cached in the volume and not in the image.
ENV PATH=/opt/topictrace/bin:$PATH NUMBA_CACHE_DIR=/data/.cache/numba
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 9464
ENTRYPOINT ["topictrace"]
CMD ["--help"]
