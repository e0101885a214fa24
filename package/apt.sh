# shellcheck shell=bash
# What the system has, and its packages.

readonly BASE_PACKAGES=(pocl-opencl-icd opencl-c-headers gcc libc6-dev make)
readonly LLVM_VERSIONS=(19 18 17 16 15 14)

# Prints those of the given Debian packages that are not installed, one a line.
missing_packages() {
    local package
    for package in "$@"; do
        # shellcheck disable=SC2016 # dpkg-query expands this.
        dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null |
            grep -x installed >/dev/null || echo "$package"
    done
}

# Prints a program's major version of LLVM.
llvm_version() {
    "$1" --version 2>/dev/null | sed -n 's/.*version \([0-9]*\)\..*/\1/p'
}

# Whether the kernel will find a clang and an llvm-spirv of one version.
has_llvm_pair() {
    local version
    for version in "${LLVM_VERSIONS[@]}"; do
        have "clang-$version" && have "llvm-spirv-$version" && return
    done
    have llvm-spirv && version=$(llvm_version llvm-spirv) && ((version >= LLVM_VERSIONS[-1])) &&
        { have "clang-$version" || [[ $(llvm_version clang) == "$version" ]]; }
}

has_driver() {
    compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null
}

has_loader() {
    PATH=$PATH:/sbin ldconfig -p 2>/dev/null | grep -F libOpenCL.so.1 >/dev/null
}

has_venv() {
    python3 -c 'import ensurepip, sys, venv; sys.exit(sys.version_info < (3, 10))' 2>/dev/null
}

is_offered() {
    LC_ALL=C apt-cache policy "$1" 2>/dev/null | grep 'Candidate: [0-9]' >/dev/null
}

# Prints a version at which apt offers both programs. PoCL's comes first, since PoCL brings most of it.
offered_llvm() {
    local version pocl
    pocl=$(LC_ALL=C apt-cache depends --recurse --important pocl-opencl-icd 2>/dev/null |
        sed -n 's/.*Depends: libllvm\([0-9]*\).*/\1/p') || true
    for version in $pocl "${LLVM_VERSIONS[@]}"; do
        [[ " ${LLVM_VERSIONS[*]} " == *" $version "* ]] && is_offered "clang-$version" &&
            is_offered "llvm-spirv-$version" && echo "$version" && return
    done
    return 1
}

# Prints the packages that the checker lacks.
checker_packages() {
    local version
    if has_llvm_pair; then
        return
    # A new machine has no lists of packages yet.
    elif version=$(offered_llvm || { update_lists >&2 && offered_llvm; }); then
        missing_packages "clang-$version" "llvm-spirv-$version"
    else
        echo "warning: apt offers no clang and llvm-spirv of one version from 14 to 19, so launches" >&2
        echo "will not be checked. --no-root takes them from conda-forge." >&2
    fi
}

# Prints the packages that clbook needs and this machine lacks. gcc is Rust's linker.
needed_packages() {
    missing_packages "${BASE_PACKAGES[@]}"
    checker_packages
    # A GPU vendor's loader does as well, and Debian's would displace it.
    has_loader || echo ocl-icd-libopencl1
    has_venv || echo python3-venv
}

# DPC++ uses the system's C++ library.
sycl_packages() {
    missing_packages g++
}

as_root() {
    if [[ $(id -u) == 0 ]]; then
        "$@"
    elif ! have sudo; then
        return 1
    elif [[ -t 0 ]]; then
        sudo "$@"
    else
        sudo --non-interactive "$@"
    fi
}

may_use_apt() {
    have apt-get || return
    [[ $(id -u) == 0 ]] && return
    have sudo || return
    sudo --non-interactive true 2>/dev/null && return
    [[ -t 0 ]] || return
    echo "System packages need your password. If you have no right to sudo, press Ctrl-D to do without."
    sudo true
}

# One unreachable third-party source fails the update, though the install can still work.
update_lists() {
    as_root apt-get update --quiet || true
}

# Installs the given packages, or says how to and returns 1.
install_packages() {
    (($# > 0)) || return 0
    step "Installing system packages: $*"
    update_lists
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install --quiet --yes --no-remove --no-install-recommends "$@" && return
    printf 'error: could not install the packages. Ask for root rights and run:\n\n' >&2
    printf '    sudo apt-get update && sudo apt-get install %s\n\n' "$*" >&2
    return 1
}
