#!/usr/bin/env bash
# Runs cugrade with the given arguments. Where it is not installed, this first fetches the course's prebuilt
# archive, and a CUDA toolkit too if there is none. It needs no root, and keeps both in ~/.cache/cugrade-tool.
set -euo pipefail

course_archives=@ARCHIVES@
cuda_version=@CUDA_VERSION@
cuda_packages=(cuda-nvcc-impl cuda-cudart-dev cuda-cccl cuda-nvtx-dev cuda-profiler-api @CUDA_LIBRARIES@)

archives=${CUGRADE_ARCHIVES:-$course_archives}
tools=${XDG_CACHE_HOME:-$HOME/.cache}/cugrade-tool

fail() {
  echo "cugrade: $*" >&2
  exit 3
}

download() { curl --fail --silent --show-error --location --retry 3 --output "$2" "$1"; }

cuda_release_of() { "$1" --version 2>/dev/null | sed -n 's/.*release \([0-9.]*\),.*/\1/p'; }

# The toolkit records its own path, so it is made in place and marked when it is whole.
install_toolkit() {
  local toolkit=$1 micromamba platform
  echo "Fetching the CUDA $cuda_version compiler..." >&2
  if ! micromamba=$(command -v micromamba); then
    micromamba=$scratch/micromamba
    platform=linux-$(uname -m | sed s/x86_64/64/)
    download "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform" \
      "$micromamba" || fail "cannot download micromamba, which installs the CUDA compiler"
    chmod +x "$micromamba"
  fi
  rm -rf "$toolkit"
  "$micromamba" create --yes --quiet --root-prefix "$scratch/packages" --prefix "$toolkit" \
    --override-channels --channel conda-forge "cuda-version=$cuda_version" "${cuda_packages[@]}" >&2 ||
    fail "cannot install the CUDA compiler from conda-forge"
  touch "$toolkit/whole"
}

choose_nvcc() {
  local toolkit
  for nvcc in "${CUGRADE_NVCC:-nvcc}" /usr/local/cuda/bin/nvcc; do
    printf '%s\n' 12.1 "$(cuda_release_of "$nvcc")" | sort --version-sort --check=quiet && return
  done
  toolkit=$tools/cuda-$(cksum <<<"$cuda_version ${cuda_packages[*]}" | cut -d' ' -f1)
  [[ -f $toolkit/whole ]] || install_toolkit "$toolkit"
  nvcc=$toolkit/bin/nvcc
}

# The archive has the C and C++ libraries that it was made with, for a system whose own are too old.
use_spare_libraries() {
  local tool=$1 spare=$1/lib/cugrade/spare programs=("$1/bin/cugrade" "$1"/lib/cugrade/cugrade-*) program
  lacks() { [[ $(ldd "${programs[@]}" 2>&1) =~ ($1)_[A-Z0-9_.]+\'\ not\ found ]]; }
  [[ -d $spare ]] || return 0
  if lacks 'GLIBCXX|CXXABI|GCC'; then cp "$spare"/c++/* "$tool/lib"; fi
  lacks GLIBC || return 0
  command -v patchelf >/dev/null ||
    fail "it was made on a newer Linux. Install patchelf, such as with 'sudo apt install patchelf', and try again"
  cp "$spare"/c/* "$tool/lib"
  for program in "${programs[@]}"; do
    # Or the C++ library would load the system's libm, which must match the C library.
    patchelf --add-needed libm.so.6 "$program"
    patchelf --set-interpreter "$tool/lib/$(basename "$spare"/c/ld-*)" "$program"
  done
}

# Its programs may come to record their own path, so it too is made in place.
install_cugrade() {
  echo "Fetching $url..." >&2
  download "$url" "$scratch/archive" ||
    fail "cannot download it. If this machine is online, tell your instructor that it needs this archive"
  tar -xzf "$scratch/archive" -C "$scratch" || fail "$url is not an archive of cugrade"
  rm -rf "$prefix"
  mv "$scratch/cugrade" "$prefix"
  use_spare_libraries "$prefix"
  "$prefix/bin/cugrade" --version >/dev/null ||
    fail "it does not start on this system; ask your instructor for an archive that was made on an older one"
  touch "$prefix/whole"
}

command -v cugrade >/dev/null && exec cugrade "$@"
[[ $(uname -s) == Linux ]] ||
  fail "it runs on Linux only. Open this folder in VS Code and choose \"Reopen in Container\", or use Colab or WSL2"
[[ -n $archives ]] || fail "it is not installed here, and this handout was made without --archives.
Ask your instructor where the archives are published, and set CUGRADE_ARCHIVES to that address"

mkdir -p "$tools"
exec {lock}>"$tools/lock"
flock "$lock"
scratch=$tools/scratch
rm -rf "$scratch"
mkdir "$scratch"
choose_nvcc
url=${archives%/}/cugrade-cuda$(cuda_release_of "$nvcc" | cut -d. -f1)-$(uname -m).tar.gz
prefix=$tools/cugrade-$(cksum <<<"$url" | cut -d' ' -f1)
[[ -f $prefix/whole ]] || install_cugrade
rm -rf "$scratch"
exec {lock}>&-

CUGRADE_NVCC=$nvcc exec "$prefix/bin/cugrade" "$@"
