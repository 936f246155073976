# shellcheck shell=bash
# Sourced after common.sh by the scripts that build for other systems. Each build has a folder of its own.
# shellcheck disable=SC2034,SC2154

ports=${VKHONE_PORT_BUILDS:-$root/build-ports}

download_sources() {
    local name
    private_apt "$1" native bookworm:source && (cd "$1" && "${apt[@]}" source --download-only cjson cmocka) ||
        return 1
    for name in cjson cmocka; do
        mkdir -p "$1/root/$name" && tar -xf "$1/$name"_*.orig.tar.?z -C "$1/root/$name" --strip-components=1 ||
            return 1
    done
}

# Links to the headers that are the same everywhere, away from those of this machine's C library.
portable_headers() {
    local name
    mkdir -p "$ports/include"
    for name in vulkan vk_video xxhash.h cjson; do
        ln -sfn "/usr/include/$name" "$ports/include/$name"
    done
}

# for_glibc PROCESSOR CONDA_NAME: clang's options for glibc 2.28, which is that of Debian 10 and RHEL 8.
for_glibc() {
    local variable=VKHONE_SYSROOT_${1^^} sysroot=/usr/$1-linux-gnu flags="-fuse-ld=lld -static-libgcc -Qunused-arguments"
    install_packages clang lld llvm
    options+=(-DCMAKE_C_COMPILER=clang "-DCMAKE_C_COMPILER_TARGET=$1-linux-gnu" -DCMAKE_OBJCOPY=llvm-objcopy
        -DCMAKE_STRIP=/usr/bin/llvm-strip "-DCMAKE_"{EXE,SHARED,MODULE}"_LINKER_FLAGS=$flags")
    if conda_prefix "$variable" "sysroot-$1" "sysroot_$2=2.28"; then
        sysroot=${!variable}/$1-conda-linux-gnu/sysroot glibc=2.28
        options+=("-DCMAKE_SYSROOT=$sysroot" -DCMAKE_C_COMPILER_EXTERNAL_TOOLCHAIN=/usr)
    else
        glibc=2.34
        say "no micromamba and no $variable: this package will need glibc 2.34, not 2.28"
        [[ $1 == "$(uname -m)" ]] || install_packages libc6-dev-arm64-cross
    fi
    [[ $1 == "$(uname -m)" ]] || options+=(-DCMAKE_SYSTEM_NAME=Linux "-DCMAKE_SYSTEM_PROCESSOR=$1"
        "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-$1;-L;$sysroot")
}

# for_windows PROCESSOR [COMPILER_OPTIONS]: a 32-bit build for a 64-bit system brings only its layer.
for_windows() {
    install_packages "gcc-mingw-w64-${1/_/-}-win32"
    options+=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64 "-DCMAKE_C_COMPILER=$1-w64-mingw32-gcc"
        "-DCMAKE_C_FLAGS=${2:-}")
}

# Sets `options` to those that every such build shares.
prepare_port() {
    install_packages "${build_packages[@]}" xz-utils
    keep_download sources download_sources
    portable_headers
    options=(-DBUILD_TESTING=OFF -DVKHONE_WERROR=ON "-D"{Vulkan,XXHASH}"_INCLUDE_DIR=$ports/include"
        "-DVKHONE_CJSON_SOURCE=$tools_home/sources/cjson")
}

# build_port NAME [TARGET...]: leaves the build's folder in `build`.
build_port() {
    local options
    prepare_port
    options+=("-DVKHONE_CMOCKA_SOURCE=$tools_home/sources/cmocka")
    case $1 in
    linux) for_glibc x86_64 linux-64 ;;
    aarch64)
        install_packages libgcc-12-dev-arm64-cross qemu-user
        for_glibc aarch64 linux-aarch64
        options+=("-DVKHONE_PORT_LOADER=$tools_home/arm-system/usr/lib/aarch64-linux-gnu/libvulkan.so.1")
        ;;
    windows) for_windows x86_64 ;;
    windows32) for_windows i686 "-msse2 -mfpmath=sse -mstackrealign" ;;
    esac
    build=$ports/$1
    configure --no-warn-unused-cli "${options[@]}"
    compile all "${@:2}"
}
