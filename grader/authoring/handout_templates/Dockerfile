# For both Intel and Arm, so Apple silicon needs no emulation. No GPU is used.
FROM nvidia/cuda:@CUDA_IMAGE@-devel-ubuntu24.04

RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates clangd curl gdb git patchelf \
    && rm -rf /var/lib/apt/lists/*
