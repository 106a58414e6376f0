# The image of one sample repository. The base needs Python or Go, as the
# repository does. One that also has git, patch and pytest needs no network.
ARG BASE_IMAGE=python:3.12-slim-bookworm
FROM ${BASE_IMAGE}
ENV CGO_ENABLED=0 GOTOOLCHAIN=local GOPROXY=off GOFLAGS=-vet=off
RUN command -v git && command -v patch \
    || (apt-get update && apt-get install -y --no-install-recommends git patch)

ARG REPO
COPY ${REPO} /testbed
COPY prepare.sh /tmp/
RUN bash /tmp/prepare.sh
