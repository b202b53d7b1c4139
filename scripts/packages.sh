# shellcheck shell=bash
# The Debian packages that the scripts need, and how they get them. Sourced, not run.

# shellcheck disable=SC2034  # The lists are for the scripts that source this file.
build_packages=(
  g++ cmake ninja-build pkgconf
  libbenchmark-dev libtbb-dev libhwy-dev nlohmann-json3-dev
  librandom123-dev libcli11-dev libfmt-dev libxxhash-dev libjs-chart.js
  zlib1g-dev libarchive-dev libicu-dev
)
stream_packages=(wordnet-base libmetis-doc)
test_build_packages=(
  libgtest-dev libgmock-dev librapidcheck-dev python3-pytest python3-dev python3-venv git
)
test_run_packages=(
  python3-numpy python3-jsonschema python3-torch python3-pandas python3-matplotlib libbenchmark-tools make linux-perf
)
deb_packages=(dpkg-dev file)
browser_packages=(chromium chromium-driver python3-selenium python3-pil)
asan_packages=(clang-22 libclang-rt-22-dev)
# clang-tidy 22 is the first that does not run its checks over the system headers.
lint_packages=(clang-format-19 clang-tidy-22 libclang-rt-22-dev shellcheck)

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
peers=$root/build-peers

say() { printf '%s\n' "$*" >&2; }

# Prints the comment at the top of the calling script if its first argument asks for help.
help_if_asked() {
  [[ ${1:-} == -h || ${1:-} == --help ]] || return 0
  sed -n '1d; /^#/!q; s/^# \?//p' "$0"
  exit 0
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ ^installed ]]; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif ! command -v sudo >/dev/null; then
    return 1
  elif [[ -t 0 ]]; then
    sudo "$@"
  else
    sudo -n "$@"
  fi
}

# Installs those of the packages that are missing. UNIQBENCH_NO_INSTALL=1 leaves that to the user.
install_packages() {
  [[ -z ${UNIQBENCH_NO_INSTALL:-} ]] || return 0
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ! command -v apt-get >/dev/null; then
    say "There is no apt here. Install your system's equivalents of these Debian packages:"
    say "  ${missing[*]}"
    say "Then run this again with UNIQBENCH_NO_INSTALL=1."
    exit 3
  fi
  say "Installing with apt: ${missing[*]}"
  # One unreachable source fails the update, and the others may still have everything.
  as_root apt-get update -qq >&2 || true
  if ! as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-remove --no-install-recommends "${missing[@]}" >&2; then
    say "Could not install them. As root, run:"
    say "  apt-get update && apt-get install --no-install-recommends ${missing[*]}"
    exit 3
  fi
}

# The C++ peers are optional. Another version of Boost is left alone, since the two would conflict.
# Call this before installing Matplotlib, which otherwise brings in Debian's older default Boost.
install_peer_packages() {
  (install_packages libabsl-dev) || say "Going on without absl_flat_hash_map."
  [[ -e /usr/include/boost/version.hpp ]] || (install_packages libboost1.81-dev) ||
    say "Going on without boost_flat_map."
}

# Slim images tell dpkg to drop /usr/share/doc, where the METIS graph lies. There, or without the
# rights to install, the packages are unpacked under build/ for UNIQBENCH_DATA to point at.
find_streams() {
  local graph=usr/share/doc/libmetis-dev/examples/graphs/mdual.graph data=$root/build/data archive
  [[ -z ${UNIQBENCH_DATA:-} && ! (-e /$graph && -e /usr/share/wordnet/data.noun) ]] || return 0
  if [[ ! -e $data/$graph && -z ${UNIQBENCH_NO_INSTALL:-} ]]; then
    say "Unpacking ${stream_packages[*]} into $data"
    mkdir -p "$data"
    (cd "$data" && apt-get download -qq "${stream_packages[@]}" >&2) || return 0
    for archive in "$data"/*.deb; do
      dpkg-deb --extract "$archive" "$data"
      rm "$archive"
    done
  fi
  [[ ! -e $data/$graph ]] || export UNIQBENCH_DATA=$data
}

# make_environment FOLDER REQUIREMENTS PYTHON [VENV_FLAG]...: a virtual environment with those
# packages. It asks the index only when the list has changed. Most of their modules are never
# imported, so Python is left to compile each one at its first import.
make_environment() {
  cmp -s "$2" "$1/requirements.txt" && return 0
  [[ -x $1/bin/pip ]] || "$3" -m venv "${@:4}" "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement "$2" >&2
  cp "$2" "$1/requirements.txt"
}

# conda_create FOLDER PACKAGE...: an environment from conda-forge. Fails if there is no conda.
conda_create() {
  local conda flags=(--yes --quiet --channel conda-forge)
  conda=$(command -v micromamba mamba conda | head -n 1) || [[ -n $conda ]] || return 1
  [[ $conda != */micromamba ]] || flags+=(--no-pyc)
  "$conda" create "${flags[@]}" --prefix "$@" >&2
}

# make_torch_environment FOLDER PYTHON: PyTorch 2 for the CPU, from conda-forge, for that Python's
# version. PyPI's would bring several GiB of CUDA libraries. Fails if there is no conda.
make_torch_environment() {
  local version packages=('pytorch=2.13=cpu_generic*' 'numpy>=2' pytest hypothesis)
  [[ $(cat "$1/complete" 2>/dev/null) != "${packages[*]}" ]] || return 0
  version=$("$2" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
  conda_create "$1" "python=$version" "${packages[@]}" && echo "${packages[*]}" >"$1/complete"
}

# build_preset PRESET [CMAKE_ARGUMENT]...
build_preset() (
  cd "$root" && cmake --preset "$@" >&2 &&
    cmake --build --preset "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2
)
