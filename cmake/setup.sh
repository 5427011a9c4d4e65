# shellcheck shell=bash disable=SC2154,SC2034
# Installs what wick needs. ./run and .ci/run set `root` and source this file.

WICK_PACKAGES=(
  g++ cmake ninja-build
  libfmt-dev libboost-context-dev libcli11-dev nlohmann-json3-dev libcsv-dev zlib1g-dev
  libpcre2-dev libstb-dev libexif-dev libprotozero-dev libminizip-dev libsentencepiece-dev catch2
)
WICK_BOOK_PACKAGES=(libjs-katex fonts-katex)
assume_yes=false

say() { printf 'run: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  # Elsewhere the packages have other names, and CMake says which library it lacks.
  command -v dpkg-query >/dev/null || return 0
  local installed package answer missing=() sudo=()
  installed=$(dpkg-query --show --showformat='${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    grep -qxF "$package installed" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  local line="apt-get update && apt-get install -y --no-install-recommends ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "packages are missing. Ask an administrator to run: $line"
    sudo=(sudo)
    if ! $assume_yes; then
      [[ -t 0 ]] || die "packages are missing. Pass --yes, or run as root: $line"
      read -r -p "run: may I run this with sudo? $line [y/N] " answer
      [[ $answer == [yY]* ]] || die "nothing was installed"
    fi
  fi
  say "$line"
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive sh -c "$line" </dev/null >&2 ||
    die "the packages could not be installed"
}

conda_client() { type -P micromamba || type -P mamba || type -P conda; }

# conda_create FOLDER ARGUMENTS... makes an environment from conda-forge, or leaves nothing.
conda_create() {
  local folder=$1
  shift
  say "installing $* from conda-forge into $folder"
  "$(conda_client)" create --yes --quiet --prefix "$folder" --override-channels \
    --channel conda-forge "$@" </dev/null >&2 && return
  rm -rf "$folder"
  return 1
}

# Whether the system's own packages have PACKAGE in VERSION or newer.
system_offers() {
  local version
  version=$(LC_ALL=C apt-cache policy "$1" 2>/dev/null | sed -n 's/^ *Candidate: \([0-9].*\)/\1/p')
  [[ -n $version ]] && dpkg --compare-versions "$version" ge "$2"
}

# Debian 12's Highway is too old. If all else fails, CMake fetches the source with git.
install_highway() {
  if [[ -d $root/build/highway/include/hwy ]] || grep -qs '^#define HWY_MINOR [2-9]' /usr/include/hwy/base.h; then
    return
  elif conda_client >/dev/null && conda_create "$root/build/highway" --no-deps libhwy=1.4.0; then
    return
  elif system_offers libhwy-dev 1.2; then
    install_packages libhwy-dev
  else
    install_packages git ca-certificates
  fi
}

install_book_tools() {
  install_packages "${WICK_BOOK_PACKAGES[@]}"
  PATH=$PATH:$root/build/mdbook/bin
  if command -v mdbook >/dev/null; then
    return
  elif system_offers mdbook 0.4.40; then
    install_packages mdbook
  elif ! conda_client >/dev/null || ! conda_create "$root/build/mdbook" mdbook; then
    die "the site needs mdBook: install micromamba, or see https://rust-lang.github.io/mdBook/." \
      "The chapters in book/ also read well as they are"
  fi
}

has_gpu() { nvidia-smi --list-gpus 2>/dev/null | grep -q '^GPU '; }

# Succeeds if there is a CUDA toolkit that is new enough. If not, says what to install.
check_toolkit() {
  local release newest
  release=$(PATH=$PATH:/usr/local/cuda/bin nvcc --version 2>/dev/null | sed -n 's/.*release \([0-9.]*\).*/\1/p') || true
  [[ -z $release || ${release%.*} -lt 12 ]] || return 0
  newest=$(nvidia-smi | sed -n 's/.*CUDA Version: *\([0-9.]*\).*/\1/p')
  say "there is a GPU, but no CUDA toolkit 12 or 13${release:+ (only $release)}," \
    "so only cpu and sim are built. For cuda, install one from https://developer.nvidia.com/cuda-downloads" \
    "(under WSL2, the WSL-Ubuntu one). Your driver runs up to CUDA ${newest:-?}; if that is under 12, update it too."
  return 1
}

# PyTorch's usual build runs f32 products slowly on AMD processors, so the benchmarks try both.
install_peers() {
  conda_client >/dev/null || die "this needs micromamba, mamba or conda"
  [[ -d $root/build/peers/openblas ]] || conda_create "$root/build/peers/openblas" \
    'pytorch=2.13=cpu_generic*' 'libblas=*=*openblas' safetensors numpy tokenizers
  [[ -d $root/build/peers/mkl ]] || conda_create "$root/build/peers/mkl" \
    'pytorch=2.13=cpu_mkl*' safetensors numpy sentencepiece tokenizers
  # ONNX Runtime holds PyTorch to an older release, so it gets an environment of its own.
  [[ -d $root/build/peers/onnx ]] || conda_create "$root/build/peers/onnx" \
    'pytorch=*=cpu_mkl*' safetensors numpy onnx onnxruntime
  local llm=$root/build/peers/llm
  [[ -d $llm ]] || conda_create "$llm" \
    'pytorch=2.13=cpu_mkl*' 'transformers=5' safetensors numpy sentencepiece gguf pip
  # conda-forge's llama.cpp uses nothing newer than SSE3, so it is compiled for this processor.
  "$llm/bin/python" -c 'import llama_cpp' 2>/dev/null && return
  install_packages g++ cmake ninja-build
  say "compiling llama.cpp, which takes some minutes"
  CMAKE_ARGS='-DGGML_NATIVE=ON -DLLAVA_BUILD=OFF' "$llm/bin/python" -m pip install --quiet \
    --no-cache-dir --no-binary llama-cpp-python llama-cpp-python==0.3.38 </dev/null >&2
}
