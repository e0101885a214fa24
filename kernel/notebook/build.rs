fn main() {
    println!("cargo::rerun-if-changed=../../docs/diagnostics");
}
