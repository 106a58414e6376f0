# The image of one sample repository. A base that already has git, patch and
# pytest needs no network.
ARG BASE_IMAGE=python:3.12-slim-bookworm
FROM ${BASE_IMAGE}
RUN (command -v git && command -v patch \
        || (apt-get update && apt-get install -y --no-install-recommends git patch)) \
    && (python3 -c 'import pytest' || python3 -m pip install --no-cache-dir 'pytest==8.3.*')

ARG REPO
COPY ${REPO} /testbed
RUN cd /testbed && git init --quiet && git add --all \
    && git -c user.name=assay -c user.email=assay@example.invalid commit --quiet --message 'Start the project'
