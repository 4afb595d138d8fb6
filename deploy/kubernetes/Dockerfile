# From the repository's root: docker build -f deploy/kubernetes/Dockerfile -t distgraph .
FROM python:3.14-slim

COPY pyproject.toml README.md /source/
COPY distgraph /source/distgraph
RUN pip install --no-cache-dir "/source[foldcomp]"

# Workers fill the cores already. Compiled kernels suit one kind of CPU, so each pod makes its own.
ENV OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 NUMBA_NUM_THREADS=1 \
    NUMBA_CACHE_DIR=/tmp/numba MPLCONFIGDIR=/tmp/matplotlib

RUN useradd --create-home --uid 1000 distgraph
USER 1000
WORKDIR /data
CMD ["distgraph", "--help"]
