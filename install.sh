#!/usr/bin/env bash
# Installs clbook and a JupyterLab of its own. docs/install.md is the reference.
# tests/run sources this file for the packages and the build.

[ -n "${BASH_VERSION:-}" ] || exec bash "$0" "$@"
set -euo pipefail

readonly JUPYTERLAB='jupyterlab>=4.2,<5'
readonly FIRST_LESSON=index.ipynb
readonly WITHOUT_SYCL="To do without SYCL cells, leave out --with-sycl."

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
  --no-root        take the driver and compilers from conda-forge, not from apt.
                   That is the default for a user who cannot use apt.
  --skip-packages  install neither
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

# shellcheck source=package/apt.sh
source "$checkout/package/apt.sh"
# shellcheck source=package/conda.sh
source "$checkout/package/conda.sh"
# shellcheck source=package/rust.sh
source "$checkout/package/rust.sh"

parse_arguments() {
    action=install
    prefix=$HOME/.local
    lessons=$HOME/clbook-lessons
    source=apt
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
        --no-root) source=conda ;;
        --skip-packages) source=none ;;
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
    # The kernel looks in these two, relative to its own program.
    opencl_environment=$prefix/lib/clbook/opencl
    sycl_environment=$prefix/lib/clbook/sycl
}

# Sets `packages` to what apt is to install, or else `own_packages` to what conda-forge is to give.
choose_packages() {
    packages=() own_packages=()
    [[ $source != none ]] || return 0
    local with_sycl_packages=true
    $with_sycl && with_sycl_packages=sycl_packages
    # An earlier run has done without root, and this one need not ask again.
    [[ ! -e $opencl_environment ]] || source=conda
    if [[ $source == apt ]] && have apt-get; then
        [[ -n $(missing_packages "${BASE_PACKAGES[@]}")$("$with_sycl_packages") ]] ||
            ! { has_llvm_pair && has_loader && has_venv; } || return 0
        if may_use_apt; then
            mapfile -t packages < <(needed_packages && "$with_sycl_packages")
            return
        fi
    fi
    mapfile -t own_packages < <(opencl_packages)
    ! $with_sycl || have g++ || fail "SYCL cells need the system's g++, which only root can install." "$WITHOUT_SYCL"
    { ((${#own_packages[@]} == 0)) || has_environment "$opencl_environment" "${own_packages[@]}"; } &&
        { has_venv || [[ -x $lab_environment/bin/python ]]; } && return
    conda_program >/dev/null || refuse_for_want_of_packages
}

refuse_for_want_of_packages() {
    local with_root=("With root, install your system's PoCL, OpenCL loader, gcc, Python 3.10 or later, and"
        "a clang and an llvm-spirv of one version, from 14 to 19.")
    if have apt-get; then
        # With no right to update apt's lists, it goes by those that are there.
        mapfile -t packages < <(update_lists() { :; } && needed_packages)
        with_root=("With root:" "" "    sudo apt-get update && sudo apt-get install ${packages[*]}")
    fi
    local machine=linux-64
    [[ $(uname -m) == x86_64 ]] || machine=linux-$(uname -m)
    fail "clbook needs packages that this machine lacks. Get them in one of two ways, then run this command again." \
        "" "${with_root[@]}" "" \
        "With no root, install micromamba, by which this script takes them from conda-forge:" "" \
        "    mkdir -p ~/.local && curl -L https://micro.mamba.pm/api/micromamba/$machine/latest | tar -xj -C ~/.local bin/micromamba" \
        "    export PATH=\$PATH:~/.local/bin"
}

announce() {
    echo "This will install:"
    ((${#packages[@]} == 0)) || echo "  system packages  ${packages[*]}"
    if ((${#own_packages[@]} > 0)) && ! has_environment "$opencl_environment" "${own_packages[@]}"; then
        echo "  $(describe_opencl "${own_packages[@]}"), in $opencl_environment"
    fi
    has_rust_src || echo "  rust-src         with rustup"
    echo "  clbook           in $programs"
    echo "  JupyterLab       in $lab_environment"
    if $with_sycl && ! has_dpcpp "$sycl_environment"; then
        echo "  Intel's DPC++    in $sycl_environment (3.1 GB, proprietary licence)"
    fi
    echo "  the lessons      in $lessons (files already there are kept)"
    echo "On two cores, OpenCL cells work after a few minutes, and Rust cells after five to ten more."
}

# With --lab, only as much as OpenCL cells need.
install_programs() {
    local profile=release
    mkdir -p "$programs" "$prefix/bin"
    if [[ $action == lab ]]; then
        [[ -e $CARGO_TARGET_DIR/release/clbook ]] || profile=first
        step "Building clbook"
        cargo_build --profile "$profile" -p clbook
        # It may be of another version.
        rm -f "$programs/clbook-rust-host"
    else
        build
        place "$CARGO_TARGET_DIR/release/clbook-rust-host" "$programs"
    fi
    step "Installing clbook in $programs"
    place "$CARGO_TARGET_DIR/$profile/clbook" "$programs"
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
    make_python_environment "$lab_environment"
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
    ! $with_sycl || check_dpcpp "$sycl_environment" "$WITHOUT_SYCL"
    choose_packages
    announce
    stop_build_behind "$programs"

    # All that may ask for a password or fail for want of a network comes before the long build.
    install_packages "${packages[@]}" ||
        fail "nothing was built." \
            "Run this command again when they are there, or add --no-root to take them from conda-forge."
    install_opencl "$opencl_environment" "${own_packages[@]}"
    install_rust_src
    install_jupyterlab
    make_kernels_private
    ! $with_sycl || install_dpcpp "$sycl_environment" "$WITHOUT_SYCL"
    install_programs
    [[ $action != lab ]] || finish_build_behind "$programs"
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
    [[ -x $programs/clbook-rust-host ]] ||
        echo "Rust cells will work when their build has ended. It goes on if you close this terminal."
    step "Starting JupyterLab. Ctrl-C stops it."
    exec "$programs/clbook-lab" "${start[@]}" "${lab_arguments[@]}"
}

uninstall_clbook() {
    if [[ ! -e $programs && ! -e $lab_environment && ! -e $opencl_environment && ! -e $sycl_environment ]]; then
        echo "clbook is not installed in $prefix."
        return
    fi
    stop_build_behind "$programs"
    [[ ! -x $programs/clbook ]] || "$programs/clbook" uninstall "${kernelspec_options[@]}"
    local name
    for name in clbook clbook-lab; do
        [[ $(readlink "$prefix/bin/$name") != "$programs/$name" ]] || rm "$prefix/bin/$name"
    done
    rm -rf "$programs" "$lab_environment" "$opencl_environment" "$sycl_environment"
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
