# shellcheck shell=bash
# What the other scripts share: the Debian packages, and how a build folder is set up.
# shellcheck disable=SC2034

build_packages=(
  cmake g++ ninja-build pkg-config
  libassimp-dev libcli11-dev libcsv-dev libdeflate-dev libfmt-dev libgif-dev libhdf5-dev libpng-dev
  libqhull-dev librandom123-dev libstb-dev libtbb-dev libxxhash-dev libyaml-cpp-dev
  liblzf-dev libtinyxml2-dev libutfcpp-dev nlohmann-json3-dev
  libdraco-dev libexpat1-dev libmeshoptimizer-dev libtinygltf-dev libzip-dev
)
deb_packages=(dpkg-dev file)
test_packages=(
  binutils hdf5-tools libbullet-dev libgmock-dev libgtest-dev python3 python3-h5py python3-numpy
  python3-jsonschema python3-pil python3-yaml time
  assimp-utils python3-meshio
  "${deb_packages[@]}"
)
lint_packages=(clang-format-19 clang-tidy-19 flake8 git mypy shellcheck)
# Installing these starts services, so only CI does. Without them, the cluster tests are skipped.
cluster_packages=(iproute2 munge openmpi-bin slurm-client slurmctld slurmd)
ci_packages=(clang-19 libclang-rt-19-dev mold "${cluster_packages[@]}")

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${KILN_BUILD_DIR:-$root/build}

# Installs those of the named packages that are missing, and says so first.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. kiln needs the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if (($(id -u) != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing, and there is no sudo. Run this as root, then try again:" >&2
      echo "  apt-get update && apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
  # One broken source among the user's own must not stop us: a real lack fails the next command.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# A job for each core, unless memory is short: compiling one batch of sources takes up to 1.5 GB.
job_count() {
  local cores affordable
  cores=$(nproc)
  affordable=$(awk '/^MemAvailable/ { print int($2 / 1500000) }' /proc/meminfo)
  echo "${KILN_JOBS:-$((affordable < 1 ? 1 : affordable < cores ? affordable : cores))}"
}

# configure FOLDER [CMAKE OPTION...]. A folder keeps the options that it was given before.
configure() {
  local folder=$1 first_time=()
  shift
  # One CUDA architecture compiles fastest, and the PTX of the oldest runs on every later card.
  [[ -f $folder/CMakeCache.txt ]] || first_time=(
    -G Ninja -DCMAKE_UNITY_BUILD=ON -DKILN_TESTS=OFF -DCMAKE_CUDA_ARCHITECTURES=75 --no-warn-unused-cli
  )
  cmake -S "$root" -B "$folder" --log-level=WARNING "${first_time[@]}" "$@"
}

# compile FOLDER [TARGET...]
compile() {
  local folder=$1
  shift
  cmake --build "$folder" --parallel "$(job_count)" --target "${@:-all}"
}

# run_tests FOLDER [CTEST OPTION...]
run_tests() {
  ctest --test-dir "$1" --parallel "$(job_count)" --output-on-failure --no-tests=error "${@:2}"
}
