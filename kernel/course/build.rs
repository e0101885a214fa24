fn main() {
    // `include_dir!` cannot tell cargo that a notebook was added or changed.
    println!("cargo::rerun-if-changed=../../notebooks");
}
