# shellcheck shell=bash
# Installs what ./dev needs and the machine lacks. Sourced by ./dev.

cache=$(realpath -m "${HEDDLE_CACHE_DIR:-$HOME/.cache/heddle}")
venv=$cache/venv

die() {
  echo "dev: $*" >&2
  exit 1
}

install_packages() {
  command -v dpkg-query >/dev/null ||
    die "set-up needs Debian; docs/building.md shows how to use plain CMake"
  local package missing=()
  for package; do
    # shellcheck disable=SC2016 # The format is dpkg's, not the shell's.
    if [[ $(dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then return; fi

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  echo "dev: installing ${missing[*]}"
  # One unreachable source need not stop us: the install says what it lacks.
  "${apt[@]}" update || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

install_python_tools() {
  local stamp=$venv/installed wanted
  wanted=$(/usr/bin/python3 --version && cat scripts/requirements.txt)
  if [[ -f $stamp && $(<"$stamp") == "$wanted" ]]; then return; fi
  echo "dev: installing the Python tools into $venv"
  /usr/bin/python3 -m venv "$venv"
  pip_install -r scripts/requirements.txt
  echo "$wanted" >"$stamp"
}

pip_install() {
  "$venv/bin/python3" -m pip install --quiet --disable-pip-version-check "$@"
}

# Prints the root of the installed CUDA toolkit, if that is 13.0 or later.
find_toolkit() {
  local root=${CUDA_HOME:-${CUDA_PATH:-/usr/local/cuda}} version
  if [[ ! -f $root/include/cuda.h ]]; then return; fi
  version=$(sed -n 's/^#define CUDA_VERSION \([0-9]*\).*/\1/p' "$root/include/cuda.h")
  if ((version >= 13000)); then echo "$root"; fi
}

# find_cuda_file <variable> <path in a toolkit> <wheel> <version>
# Sets the variable to the toolkit's copy of the file, or else to the wheel's.
find_cuda_file() {
  local variable=$1 path=$2 wheel=$3 version=$4 root
  root=$(find_toolkit)
  if [[ -z $root || ! -f $root/$path ]]; then
    local target=$cache/cuda/$wheel-$version
    if [[ ! -d $target ]]; then
      echo "dev: fetching ${path##*/} from $wheel $version"
      pip_install --no-deps --upgrade --target "$cache/partial/$wheel" "$wheel==$version"
      mkdir -p "$cache/cuda"
      mv "$cache/partial/$wheel" "$target"
    fi
    root=$target/nvidia/cu13
  fi
  [[ -f $root/$path ]] || die "$root/$path is missing"
  printf -v "$variable" %s "$root/$path"
}

# Set by setup_build, and read by ./dev.
# shellcheck disable=SC2034
declare cuda_header libdevice ptxas nvdisasm

setup_build() {
  # LLVM's CMake files import a program from clang-tools-22.
  install_packages ca-certificates ccache clang-22 clang-tools-22 cmake \
    libffi-dev libgmock-dev libgtest-dev libmlir-22-dev libzstd-dev lld-22 \
    llvm-22-dev llvm-22-tools mlir-22-tools ninja-build python3-dev \
    python3-venv zlib1g-dev
  install_python_tools
  find_cuda_file cuda_header include/cuda.h nvidia-cuda-runtime 13.0.96
  find_cuda_file libdevice nvvm/libdevice/libdevice.10.bc nvidia-nvvm 13.0.88
  find_cuda_file ptxas bin/ptxas nvidia-cuda-nvcc 13.0.88
  # A newer disassembler reads older cubins too.
  find_cuda_file nvdisasm bin/nvdisasm nvidia-cuda-nvdisasm 13.2.86
}

setup_lint() {
  install_packages clang-format-22 clang-tidy-22 git python3-venv shellcheck \
    ca-certificates
  install_python_tools
}

setup_bundle() {
  install_packages binutils patchelf xz-utils
}

setup() {
  setup_build
  setup_lint
  setup_bundle
}
