# Two images: `api`, which has no torch, and `worker`, which has.
ARG PYTHON_IMAGE=python:3.14

# Parselmouth has no wheel for Linux on ARM. There, this stage compiles Praat, in many minutes.
FROM ${PYTHON_IMAGE} AS praat
RUN pip wheel --no-deps --wheel-dir /praat praat-parselmouth

FROM ${PYTHON_IMAGE}-slim AS base
ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PYTHONUNBUFFERED=1
ENV WELLHEARD_DATA_DIR=/data HF_HOME=/models NUMBA_CACHE_DIR=/models/numba
RUN useradd --uid 10001 --create-home wellheard \
    && install -d -o wellheard -m 700 /data /models
COPY pyproject.toml /src/
RUN --mount=from=praat,source=/praat,target=/praat pip install --no-deps /praat/*.whl
RUN python -c 'import tomllib; print(*tomllib.load(open("/src/pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' > /src/all.txt \
    && grep -Ev '^(torch|transformers)\b' /src/all.txt > /src/api.txt \
    && pip install -r /src/api.txt

FROM base AS wheel
COPY . /src
RUN pip wheel --no-deps --wheel-dir /wheel /src

FROM base AS worker
# Without this, torch comes with CUDA and is several GB larger than a CPU needs.
ARG TORCH_INDEX_URL=""
RUN pip install ${TORCH_INDEX_URL:+--index-url "$TORCH_INDEX_URL"} "$(grep '^torch' /src/all.txt)" \
    && pip install -r /src/all.txt
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install --no-deps /wheel/*.whl
USER wellheard
WORKDIR /data
CMD ["wellheard", "worker"]

FROM base AS api
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install --no-deps /wheel/*.whl
USER wellheard
WORKDIR /data
EXPOSE 8000
CMD ["wellheard", "serve", "--host", "0.0.0.0", "--no-first-key"]
