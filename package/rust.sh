# shellcheck shell=bash
# The Rust toolchain, and the builds.

readonly MINIMUM_RUST=1.95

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

cargo_build() {
    # rust-analyzer reads CI as it compiles, so a change in it would compile evcxr again.
    (cd "${checkout:?}" && env -u CI CARGO_TARGET_DIR="$CARGO_TARGET_DIR" cargo build --locked "$@")
}

build() {
    step "Building clbook"
    # Apart, so that cargo does not unify their features, which would compile evcxr again.
    cargo_build --release -p clbook
    cargo_build --release -p clbook-rust-host
}

# place PROGRAM FOLDER
# A kernel that starts meanwhile gets the old program or the new, and never a part of one.
place() {
    install "$1" "$2/.new"
    mv "$2/.new" "$2/${1##*/}"
}

# finish_build FOLDER
# What can wait until JupyterLab is open. The kernel reads this output for its progress.
finish_build() {
    CARGO_TERM_COLOR=never CARGO_TERM_PROGRESS_WHEN=always CARGO_TERM_PROGRESS_WIDTH=80 \
        cargo_build --release -p clbook-rust-host
    place "$CARGO_TARGET_DIR/release/clbook-rust-host" "$1"
    # This compiles opencl3 into the user's cache, so that no lesson waits for that.
    "$1/clbook" doctor || true
    cargo_build --release -p clbook
    place "$CARGO_TARGET_DIR/release/clbook" "$1"
    rm -rf "$CARGO_TARGET_DIR/first" "$1"/build.{log,pid}
}

# finish_build_behind FOLDER
# It outlives the terminal, and holds a lock on its log for as long as it runs.
finish_build_behind() {
    local log
    exec {log}>"$1/build.log"
    flock "$log"
    # shellcheck disable=SC2016 # The new shell expands these.
    CARGO_TARGET_DIR=$CARGO_TARGET_DIR setsid --fork nice bash -c \
        'echo $$ >"$2/build.pid"; source "$1"; finish_build "$2"' \
        finish "$checkout/install.sh" "$1" </dev/null 1>&"$log" 2>&1
    exec {log}>&-
}

# stop_build_behind FOLDER
# cargo keeps what it has compiled.
stop_build_behind() {
    [[ -e $1/build.log ]] || return 0
    if ! flock --wait 1 "$1/build.log" true; then
        kill -- "-$(<"$1/build.pid")" 2>/dev/null || true
        flock --wait 30 "$1/build.log" true || true
    fi
    rm -f "$1"/build.{log,pid}
}
