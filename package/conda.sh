# shellcheck shell=bash
# What comes from conda-forge: all that a user with no root lacks, and the SYCL compiler.

readonly OPENCL_PACKAGES=(pocl-cpu=7.1 ocl-icd clang-19 llvm-spirv-19)
readonly DPCPP=dpcpp_impl_linux-64=2025.3.2

# Prints the first of the programs that can install from conda-forge, or returns 1.
conda_program() {
    local program
    for program in micromamba mamba conda; do
        have "$program" && echo "$program" && return
    done
    # A shell that has been set up for one of them has a function of that name, and these.
    for program in "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
        [[ -x $program ]] && echo "$program" && return
    done
    return 1
}

# has_environment FOLDER PACKAGE...
has_environment() {
    [[ -f $1/.installed && $(<"$1/.installed") == "${*:2}" ]]
}

# create_environment FOLDER PACKAGE...
# Whatever else FOLDER held is lost.
create_environment() {
    local create=("$(conda_program)" create --yes --prefix "$1"
        --override-channels --channel conda-forge "${@:2}")
    # An interrupted attempt, or another version, may be there.
    rm -rf "$1"
    "${create[@]}" ||
        fail "could not install ${*:2}. The command was:" "" "   $(printf ' %q' "${create[@]}")"
    echo "${*:2}" >"$1/.installed"
}

# Prints what a user with no root needs, one a line: nothing, if the system has it all.
opencl_packages() {
    if ! have cc; then
        printf '%s\n' "${OPENCL_PACKAGES[@]}" gcc binutils
    elif ! { has_driver && has_loader && has_llvm_pair; }; then
        printf '%s\n' "${OPENCL_PACKAGES[@]}"
    fi
}

# describe_opencl PACKAGE...
describe_opencl() {
    if [[ $* == *gcc* ]]; then
        echo "PoCL, clang and gcc from conda-forge: a 300 MB download, 1.4 GB on disk"
    else
        echo "PoCL and clang from conda-forge: a 135 MB download, 470 MB on disk"
    fi
}

# install_opencl FOLDER PACKAGE...
install_opencl() {
    (($# > 1)) || return 0
    if ! has_environment "$@"; then
        step "Installing in $1: $(describe_opencl "${@:2}")"
        create_environment "$@"
    fi
    PATH=$PATH:$1/bin
}

# make_python_environment FOLDER
make_python_environment() {
    "$1/bin/python" -m pip --version &>/dev/null && return
    if has_venv; then
        python3 -m venv --clear "$1"
    else
        conda_program >/dev/null || fail "JupyterLab needs Python 3.10 or later, with its venv module."
        echo "This system's Python cannot make an environment, so one comes from conda-forge: a 50 MB download."
        create_environment "$1" python=3.12 pip
    fi
}

# has_dpcpp FOLDER
has_dpcpp() {
    [[ -x $1/bin/icpx ]] && has_environment "$1" "$DPCPP"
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
# Makes FOLDER/bin/icpx.
install_dpcpp() {
    has_dpcpp "$1" && return
    check_dpcpp "$1" "$2"
    step "Installing the SYCL compiler, Intel's DPC++, in $1"
    echo "It is a 636 MB download and takes 3.1 GB on disk. Its licence is proprietary and"
    echo "excludes SaaS use; the text will be in $1/licensing."
    echo "$2"
    create_environment "$1" "$DPCPP"
}
