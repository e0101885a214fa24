#!/usr/bin/env bash
# Installs clbook and a JupyterLab of its own. docs/install.md is the reference.
# tests/run sources this file for the system packages, the SYCL compiler and the build.

[ -n "${BASH_VERSION:-}" ] || exec bash "$0" "$@"
set -euo pipefail

readonly MINIMUM_RUST=1.95
readonly JUPYTERLAB='jupyterlab>=4.2,<5'
readonly DPCPP=dpcpp_impl_linux-64=2025.3.2
readonly LLVM_VERSIONS=(19 18 17 16 15 14)
readonly FIRST_LESSON=index.ipynb

usage() {
    cat <<'EOF'
Usage: ./install.sh [OPTIONS] [-- JUPYTERLAB_ARGUMENTS]

Installs clbook, what it needs, and the lessons. It is safe to run again.

  --lab            then open JupyterLab on the lessons
  --prefix DIR     install in DIR instead of ~/.local
  --lessons DIR    copy the lessons to DIR instead of ~/clbook-lessons
  --with-sycl      also install Intel's DPC++ compiler, for %%sycl cells: a 636 MB
                   download, 3.1 GB on disk, under a proprietary licence that
                   excludes SaaS use. It needs micromamba, mamba or conda.
  --skip-packages  install no system packages
  --uninstall      remove clbook, but not the lessons or the system packages
  -h, --help       show this text
EOF
}

step() {
    printf '\n==> %s\n' "$1"
}

# fail MESSAGE [LINE...]
fail() {
    printf 'error: %s\n' "$1" >&2
    shift
    (($# == 0)) || printf '%s\n' "$@" >&2
    exit 1
}

have() {
    command -v "$1" >/dev/null
}

absolute() {
    # The shell leaves the ~ in --prefix=~/tools.
    local path=$1
    [[ $path != \~ && $path != \~/* ]] || path=$HOME${path:1}
    realpath --canonicalize-missing --no-symlinks -- "$path"
}

checkout=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
CARGO_TARGET_DIR=$(absolute "${CARGO_TARGET_DIR:-$checkout/target}")

# System packages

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
    elif ! have apt-get; then
        printf '%s\n' clang llvm-spirv
    # A new machine has no lists of packages yet.
    elif version=$(offered_llvm || { as_root apt-get update --quiet >&2 && offered_llvm; }); then
        missing_packages "clang-$version" "llvm-spirv-$version"
    else
        echo "warning: apt offers no clang and llvm-spirv of one version from 14 to 19, so launches" >&2
        echo "will not be checked. conda-forge has clang-19 and llvm-spirv-19: put them on PATH." >&2
    fi
}

# Prints the packages that clbook needs and this machine lacks. gcc is Rust's linker.
needed_packages() {
    missing_packages pocl-opencl-icd opencl-c-headers gcc libc6-dev make
    checker_packages
    # A GPU vendor's loader does as well, and Debian's would displace it.
    PATH=$PATH:/sbin ldconfig -p 2>/dev/null | grep -F libOpenCL.so.1 >/dev/null ||
        echo ocl-icd-libopencl1
    python3 -c 'import ensurepip, venv' 2>/dev/null || echo python3-venv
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

# Installs the given packages, or says how to and returns 1.
install_packages() {
    (($# > 0)) || return 0
    step "Installing system packages: $*"
    if ! have apt-get; then
        echo "error: this system has no apt-get. Install its equivalents of: $*" >&2
        return 1
    fi
    # One unreachable third-party source fails the update, though the install can still work.
    as_root apt-get update --quiet || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install --quiet --yes --no-remove --no-install-recommends "$@" && return
    printf 'error: could not install the packages. Ask for root rights and run:\n\n' >&2
    printf '    sudo apt-get update && sudo apt-get install %s\n\n' "$*" >&2
    return 1
}

# Rust

check_rust() {
    # Right after rustup's installer, the shell's PATH does not have it yet.
    have cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    local version
    if ! have cargo || ! version=$(rustc --version); then
        fail "clbook needs Rust $MINIMUM_RUST or later, and none was found." \
            "Install it from https://rustup.rs, then run this command again."
    fi
    read -r _ version _ <<<"$version"
    printf '%s\n' "$MINIMUM_RUST" "$version" | sort --version-sort --check=quiet ||
        fail "clbook needs Rust $MINIMUM_RUST or later, and this is $version." \
            "Run \`rustup update stable\`, or install Rust from https://rustup.rs."
}

has_rust_src() {
    [[ -d $(rustc --print sysroot)/lib/rustlib/src/rust/library ]]
}

install_rust_src() {
    has_rust_src && return
    step "Installing rust-src"
    if ! have rustup || ! rustup component add rust-src; then
        fail "Rust cells need the standard library's source. Install it with:" \
            "" "    rustup component add rust-src" "" \
            "or, if Rust came from your distribution, with its rust-src package."
    fi
}

build() {
    step "Building clbook"
    (
        cd "$checkout"
        export CARGO_TARGET_DIR
        # rust-analyzer reads this as it compiles, so a change in it would compile evcxr again.
        unset CI
        # Apart, so that cargo does not unify their features, which would do the same.
        cargo build --release --locked -p clbook
        cargo build --release --locked -p clbook-rust-host
    )
}

# The SYCL compiler

# Prints the first of the programs that can install from conda-forge, or returns 1.
conda_program() {
    local program
    for program in micromamba mamba conda; do
        have "$program" && echo "$program" && return
    done
    return 1
}

# has_dpcpp FOLDER
has_dpcpp() {
    [[ -x $1/bin/icpx && -f $1/.installed && $(<"$1/.installed") == "$DPCPP" ]]
}

# check_dpcpp FOLDER ALTERNATIVE
# Fails, naming the alternative, unless DPC++ is in FOLDER or can be put there.
check_dpcpp() {
    has_dpcpp "$1" && return
    [[ $(uname -m) == x86_64 ]] ||
        fail "the SYCL compiler, DPC++, needs an x86_64 processor, and this is $(uname -m)." "$2"
    conda_program >/dev/null ||
        fail "installing the SYCL compiler needs micromamba, mamba or conda, and none is on PATH." \
            "Install one of them, then run this command again." "$2"
    # It would install and compile, but its CPU runtime would then offer no working device.
    [[ $1 != *[[:space:]]* ]] ||
        fail "DPC++ does not work in a path with a space, such as $1." \
            "Choose another folder: --prefix for install.sh, or CARGO_TARGET_DIR for the tests." "$2"
}

# install_dpcpp FOLDER ALTERNATIVE
# Makes FOLDER/bin/icpx. Whatever else FOLDER held is lost.
install_dpcpp() {
    has_dpcpp "$1" && return
    check_dpcpp "$1" "$2"
    step "Installing the SYCL compiler, Intel's DPC++, in $1"
    echo "It is a 636 MB download and takes 3.1 GB on disk. Its licence is proprietary and"
    echo "excludes SaaS use; the text will be in $1/licensing."
    echo "$2"
    local create=("$(conda_program)" create --yes --quiet --prefix "$1"
        --override-channels --channel conda-forge "$DPCPP")
    # An interrupted attempt, or another version, may be there.
    rm -rf "$1"
    if ! "${create[@]}" || [[ ! -x $1/bin/icpx ]]; then
        fail "could not install DPC++. The command was:" "" "   $(printf ' %q' "${create[@]}")"
    fi
    echo "$DPCPP" >"$1/.installed"
}

# The installation

parse_arguments() {
    action=install
    prefix=$HOME/.local
    lessons=$HOME/clbook-lessons
    skip_packages=false
    with_sycl=false
    kernelspec_options=()
    lab_arguments=()
    local lab=false
    while (($# > 0)); do
        case $1 in
        --prefix=* | --lessons=*)
            set -- "${1%%=*}" "${1#*=}" "${@:2}"
            continue
            ;;
        --prefix)
            [[ ${2:-} == [!-]* ]] || fail "--prefix needs a folder."
            prefix=$(absolute "$2")
            kernelspec_options=(--prefix "$prefix")
            shift
            ;;
        --lessons)
            [[ ${2:-} == [!-]* ]] || fail "--lessons needs a folder."
            lessons=$(absolute "$2")
            shift
            ;;
        --lab) lab=true ;;
        --with-sycl) with_sycl=true ;;
        --skip-packages) skip_packages=true ;;
        --uninstall) action=uninstall ;;
        -h | --help)
            usage
            exit
            ;;
        --)
            lab_arguments=("${@:2}")
            break
            ;;
        *) fail "unknown option \`$1\`." "" "$(usage)" ;;
        esac
        shift
    done
    if $lab; then
        [[ $action == install ]] || fail "--lab and --uninstall do not go together."
        action=lab
    elif ((${#lab_arguments[@]} > 0)); then
        fail "the arguments after \`--\` are for JupyterLab, so they need --lab."
    fi
    programs=$prefix/lib/clbook/bin
    lab_environment=$prefix/lib/clbook/lab
    # The kernel looks here, relative to its own program.
    sycl_environment=$prefix/lib/clbook/sycl
}

# announce [PACKAGE...]
announce() {
    echo "This will install:"
    (($# == 0)) || echo "  system packages  $*"
    has_rust_src || echo "  rust-src         with rustup"
    echo "  clbook           in $programs"
    echo "  JupyterLab       in $lab_environment"
    if $with_sycl && ! has_dpcpp "$sycl_environment"; then
        echo "  Intel's DPC++    in $sycl_environment (3.1 GB, proprietary licence)"
    fi
    echo "  the lessons      in $lessons (files already there are kept)"
    echo "The first build takes about 20 minutes on two cores. Later ones reuse it."
}

install_programs() {
    step "Installing clbook in $programs"
    mkdir -p "$programs" "$prefix/bin"
    install "$CARGO_TARGET_DIR"/release/{clbook,clbook-rust-host} "$programs"
    write_launcher >"$programs/clbook-lab"
    chmod +x "$programs/clbook-lab"
    ln -sf "$programs"/{clbook,clbook-lab} "$prefix/bin"
    "$programs/clbook" install "${kernelspec_options[@]}"
}

write_launcher() {
    printf '#!/usr/bin/env bash\n'
    printf '# Opens JupyterLab on the clbook lessons. Arguments go to JupyterLab.\n'
    printf 'lessons=%q\nlab=%q\nrust=%q\n' \
        "$lessons" "$lab_environment" "$(dirname "$(command -v cargo)")"
    cat <<'EOF'
[[ $(id -u) != 0 ]] || set -- --allow-root "$@"
# With no screen, Jupyter would start a text browser in this terminal.
[[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-}${BROWSER:-} ]] || set -- --no-browser "$@"
export PATH=$PATH:$rust
mkdir -p "$lessons" && cd "$lessons" && exec "$lab/bin/python" -m jupyterlab "$@"
EOF
}

install_jupyterlab() {
    step "Installing JupyterLab in $lab_environment"
    local python=$lab_environment/bin/python
    local settings=$lab_environment/share/jupyter/lab/settings
    "$python" -m pip --version &>/dev/null || python3 -m venv --clear "$lab_environment"
    "$python" -m pip install --quiet --disable-pip-version-check "$JUPYTERLAB" ||
        fail "could not install JupyterLab. The command was:" \
            "" "    $(printf %q "$python") -m pip install '$JUPYTERLAB'"
    # Diagnostics name lines, so cells show their line numbers.
    mkdir -p "$settings"
    cat >"$settings/overrides.json" <<'EOF'
{
  "@jupyterlab/apputils-extension:notification": { "fetchNews": "false" },
  "@jupyterlab/notebook-extension:tracker": { "codeCellConfig": { "lineNumbers": true } }
}
EOF
}

# Over TCP, any user of the machine could subscribe to a kernel's cells and output.
make_kernels_private() {
    local modules config=$lab_environment/etc/jupyter
    modules=$("$lab_environment/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
    install --mode=644 "$checkout/package/clbook_sockets.py" "$modules"
    install --mode=644 -D -t "$config/jupyter_server_config.d" "$checkout/package/clbook_sockets.json"
    echo '{ "PrivateSockets": { "every_kernel": true } }' >"$config/jupyter_server_config.json"
}

check_links() {
    local name link
    for name in clbook clbook-lab; do
        link=$prefix/bin/$name
        [[ ! -e $link || -L $link ]] ||
            fail "$link exists, and this script did not put it there." \
                "Remove it (pip uninstall clbook, if pip made it), or give another --prefix."
    done
}

install_clbook() {
    check_rust
    check_links
    local without_sycl="To do without SYCL cells, leave out --with-sycl."
    ! $with_sycl || check_dpcpp "$sycl_environment" "$without_sycl"
    local packages=()
    $skip_packages || mapfile -t packages < <(
        needed_packages
        ! $with_sycl || sycl_packages
    )
    announce "${packages[@]}"

    # All that may ask for a password or fail for want of a network comes before the long build.
    install_packages "${packages[@]}" ||
        fail "nothing was built." \
            "Run this command again when they are there, or add --skip-packages to do without."
    install_rust_src
    install_jupyterlab
    make_kernels_private
    ! $with_sycl || install_dpcpp "$sycl_environment" "$without_sycl"
    build
    install_programs
    "$programs/clbook" install --prefix "$lab_environment" >/dev/null

    step "Copying the lessons to $lessons"
    "$programs/clbook" lessons write "$lessons"

    step "Checking the installation"
    JUPYTER_PATH=$lab_environment/share/jupyter "$programs/clbook" doctor ||
        fail "clbook is installed, but the check above found a fault." \
            "To open the lessons all the same, run $prefix/bin/clbook-lab"
    step "clbook is installed. To open the lessons at any time, run $prefix/bin/clbook-lab"
}

install_and_open() {
    # Later on, JupyterLab reopens what the learner had open.
    local start=()
    [[ -e $lessons ]] || start=("--LabApp.default_url=/lab/tree/$FIRST_LESSON")
    install_clbook
    step "Starting JupyterLab. Ctrl-C stops it."
    exec "$programs/clbook-lab" "${start[@]}" "${lab_arguments[@]}"
}

uninstall_clbook() {
    if [[ ! -e $programs && ! -e $lab_environment && ! -e $sycl_environment ]]; then
        echo "clbook is not installed in $prefix."
        return
    fi
    [[ ! -x $programs/clbook ]] || "$programs/clbook" uninstall "${kernelspec_options[@]}"
    local name
    for name in clbook clbook-lab; do
        [[ $(readlink "$prefix/bin/$name") != "$programs/$name" ]] || rm "$prefix/bin/$name"
    done
    rm -rf "$programs" "$lab_environment" "$sycl_environment"
    rmdir --ignore-fail-on-non-empty "$prefix/lib/clbook"
    echo "Removed clbook from $prefix. Your notebooks and the system packages are untouched."
}

main() {
    parse_arguments "$@"
    case $action in
    install) install_clbook ;;
    lab) install_and_open ;;
    uninstall) uninstall_clbook ;;
    esac
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
    main "$@"
fi
