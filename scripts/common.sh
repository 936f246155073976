# shellcheck shell=bash
# Sourced by the scripts beside it: installing packages, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${VKHONE_BUILD:-$root/build}
tools_home=${XDG_CACHE_HOME:-$HOME/.cache}/vkhone-development

# Debian's names.
build_packages=(gcc libc6-dev make cmake libvulkan-dev libxxhash-dev libcjson-dev)
# shellcheck disable=SC2034
{
    workload_packages=("${build_packages[@]}" glslang-tools mesa-vulkan-drivers)
    test_packages=("${workload_packages[@]}" python3 libcmocka-dev spirv-tools glslang-dev g++ clang libclang-rt-dev git
        pkgconf file dpkg-dev man-db xxhash vulkan-tools vulkan-validationlayers ffmpeg xvfb xauth)
    if [[ $(uname -m) == x86_64 ]]; then
        test_packages+=(gcc-multilib)
    fi
    lint_packages=("${test_packages[@]}" clang-format clang-tidy shellcheck)
}

say() {
    echo "${0##*/}: $*" >&2
}

# Prints the comment that opens the running script.
usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages NAME...: installs those that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "going on without apt-get; this needs the equivalents of Debian's $*"
        return
    fi
    local package missing=()
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    local apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
    if ! "${apt[@]}" update || ! "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null; then
        say "that failed; as root, run: apt-get install ${missing[*]}"
        return 1
    fi
}

# conda_prefix VARIABLE FOLDER PACKAGE...: unless VARIABLE names a prefix already, makes one of conda-forge's
# packages and exports its path. Fails if there is no micromamba.
conda_prefix() {
    local variable=$1 prefix=$tools_home/$2
    shift 2
    [[ -z ${!variable:-} ]] || return 0
    if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
        command -v micromamba >/dev/null || return 1
        say "installing $* from conda-forge into $prefix"
        rm -rf "$prefix"
        micromamba create -y -q -p "$prefix" -c conda-forge "$@" >/dev/null || return 1
        echo "$*" >"$prefix/.packages"
    fi
    export "$variable=$prefix"
}

install_new_tools() {
    conda_prefix VKHONE_NEW_TOOLS new-tools python=3.11 'ruff=0.16.*' 'mypy=2.3.*' spirv-tools spirv-headers \
        glslang libvulkan-headers libvulkan-loader vulkan-validation-layers mesa-lavapipe ||
        say "no micromamba and no VKHONE_NEW_TOOLS: skipping what needs current Vulkan tools, ruff or mypy"
}

# configure [CMAKE_OPTION...]: quiet unless it fails.
configure() {
    local log
    log=$(cmake -S "$root" -B "$build" -DBUILD_TESTING=ON "-DVKHONE_NEW_TOOLS=${VKHONE_NEW_TOOLS:-}" \
        "-DVKHONE_CORPUS=${VKHONE_CORPUS:-}" -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF "$@" 2>&1) || {
        echo "$log" >&2
        return 1
    }
}

# compile TARGET...
compile() {
    say "building in $build"
    cmake --build "$build" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@" >&2
}

# The programs of tests/apps that Debian 12 lacks.
install_new_apps() {
    conda_prefix VKHONE_APPS apps 'ffmpeg=9.*' gtk4 ||
        say "no micromamba and no VKHONE_APPS: skipping FFmpeg 9 and GTK"
}

install_three_js() {
    [[ -z ${VKHONE_NODE_MODULES:-} ]] || return 0
    command -v npm >/dev/null || install_packages nodejs npm
    export VKHONE_NODE_MODULES=$tools_home/three/node_modules
    [[ -d $VKHONE_NODE_MODULES/webgpu ]] ||
        npm install --silent --ignore-scripts --prefix "$tools_home/three" three@0.188 webgpu@0.6 ||
        say "skipping three.js"
}

# Every program that scripts/bench measures under learned rules.
install_real_programs() {
    install_packages dolphin-emu lld
    install_new_apps
    install_three_js
    conda_prefix VKHONE_LLAMA llama 'llama.cpp=9222' || say "no micromamba and no VKHONE_LLAMA: skipping llama.cpp"
}

# private_apt FOLDER ARCHITECTURE SUITE...: sets `apt` to an apt-get that works in FOLDER alone, with the
# mirror that this machine uses for Debian. A suite of SUITE:source has source packages.
private_apt() {
    local work=$1 architecture=$2 mirror suite kind
    shift 2
    command -v apt-get >/dev/null || return 1
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [[ -n $mirror ]] && mkdir -p "$work"/{lists,archives}/partial && touch "$work/status" || return 1
    for suite; do
        [[ $suite == *:source ]] && kind=deb-src || kind=deb
        echo "$kind [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror ${suite%:*} main"
    done >"$work/sources.list"
    apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$work/lists" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work"
        -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none)
    [[ $architecture == native ]] || apt+=(-o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture")
    "${apt[@]}" update
}

# unpack_packages FOLDER APT_ARGUMENT...: after private_apt, unpacks packages and all they need into FOLDER/root.
unpack_packages() {
    local work=$1 package
    "${apt[@]}" install -y --download-only --no-install-recommends "${@:2}" || return 1
    for package in "$work"/archives/*.deb; do
        dpkg-deb -x "$package" "$work/root" || return 1
    done
}

# keep_download NAME FUNCTION: unless it is there already, has FUNCTION fill the folder `root` inside the one
# that it is given, which then becomes NAME among the tools.
keep_download() {
    local home=$tools_home/$1 work apt status=0
    [[ ! -d $home ]] || return 0
    mkdir -p "$tools_home"
    work=$(mktemp -d "$home-XXXXXX")
    say "unpacking Debian's packages into $home"
    { "$2" "$work" >&2 && mv -T "$work/root" "$home"; } || status=1
    rm -rf "$work"
    return $status
}

download_gpu_compilers() {
    private_apt "$1" native trixie trixie-backports &&
        unpack_packages "$1" -t trixie-backports mesa-vulkan-drivers mesa-drm-shim
}

# Mesa's GPU compilers and its stand-ins for their kernel drivers, unpacked from Debian 13's backports.
install_gpu_compilers() {
    [[ -n ${VKHONE_GPU_COMPILERS:-} ]] || keep_download gpu-compilers download_gpu_compilers ||
        say "apt-get could not fetch them from Debian: skipping what needs the GPU compilers"
}

# run_python SCRIPT [ARGUMENT...]: a script below tests/, set up as CTest would.
run_python() {
    VKHONE_BUILD=$build PYTHONPATH=$root/tests PYTHONDONTWRITEBYTECODE=1 python3 "$root/tests/$1" "${@:2}"
}

wants_help() {
    [[ " $* " == *" --help "* || " $* " == *" -h "* ]]
}
