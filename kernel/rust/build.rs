//! Gathers the sources of the crates that Rust cells have, so that a notebook needs no network.
//!
//! Each crate gets a manifest that names its neighbours by path, and only what this platform needs.

use serde_json::{Value, json};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const NEEDED: [&str; 4] = ["src", "build", "build.rs", "README.md"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=../cl/src\ncargo::rerun-if-changed=../../Cargo.lock");
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let _ = fs::remove_dir_all(out.join("crates"));
    let mut crates = Crates { folder: out.join("crates"), identity: DefaultHasher::new() };
    crates.copy(Path::new("../cl/src"), Path::new("cl/src"))?;
    crates.write("cl/Cargo.toml", package("cl", "0.0.0", "2024"))?;

    let metadata = resolve(&out.join("resolver"))?;
    let described = |id: &Value| list(&metadata["packages"]).find(|it| it["id"] == *id).unwrap();
    for node in
        list(&metadata["resolve"]["nodes"]).filter(|it| it["id"] != metadata["resolve"]["root"])
    {
        let about = described(&node["id"]);
        let source = Path::new(text(&about["manifest_path"])).with_file_name("");
        for entry in fs::read_dir(source)? {
            let (entry, folder) = (entry?, PathBuf::from(folder(about)));
            let name = entry.file_name().to_string_lossy().into_owned();
            if NEEDED.contains(&&*name) || name.starts_with("LICENSE") {
                crates.copy(&entry.path(), &folder.join(name))?;
            }
        }
        let dependencies = list(&node["deps"]).map(|it| (it, described(&it["pkg"])));
        crates
            .write(format!("{}/Cargo.toml", folder(about)), manifest(about, node, dependencies))?;
    }
    println!("cargo::rustc-env=CRATES_IDENTITY={:016x}", crates.identity.finish());
    Ok(())
}

/// cargo's account of opencl3 alone, at the versions that the kernel is built with.
fn resolve(folder: &Path) -> io::Result<Value> {
    fs::create_dir_all(folder)?;
    let wanted = "[lib]\npath = \"none.rs\"\n[dependencies]\nopencl3 = \"*\"\n";
    fs::write(folder.join("Cargo.toml"), package("resolver", "0.0.0", "2024") + wanted)?;
    fs::write(folder.join("Cargo.lock"), fs::read("../../Cargo.lock")?)?;
    // cargo has downloaded these crates by now, since the kernel needs them too.
    let output = Command::new(env::var_os("CARGO").unwrap_or_default())
        .args(["metadata", "--offline", "--format-version=1", "--filter-platform"])
        .arg(env::var_os("TARGET").unwrap_or_default())
        .arg("--manifest-path")
        .arg(folder.join("Cargo.toml"))
        .output()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn manifest<'a>(
    about: &Value,
    node: &Value,
    dependencies: impl Iterator<Item = (&'a Value, &'a Value)>,
) -> String {
    let mut manifest =
        package(text(&about["name"]), text(&about["version"]), text(&about["edition"]));
    let is_macro = list(&about["targets"]).any(|target| target["kind"] == json!(["proc-macro"]));
    manifest += &format!("[lib]\nproc-macro = {is_macro}\n[lints.rust]\nwarnings = \"allow\"\n");
    let features = Vec::from_iter(list(&node["features"]).filter(|it| *it != "default"));
    manifest += &format!("[features]\ndefault = {}\n", json!(features));
    manifest.extend(features.iter().map(|feature| format!("{feature} = []\n")));
    for (dependency, about) in dependencies {
        for kind in list(&dependency["dep_kinds"]) {
            let table = if kind["kind"] == "build" { "build-dependencies" } else { "dependencies" };
            let (name, path) = (&dependency["name"], folder(about));
            let entry =
                format!("[{table}.{name}]\npackage = {}\npath = \"../{path}\"\n", about["name"]);
            if !manifest.contains(&entry) {
                manifest += &entry;
            }
        }
    }
    manifest
}

fn package(name: &str, version: &str, edition: &str) -> String {
    format!(
        "[workspace]\n[package]\nname = {name:?}\nversion = {version:?}\nedition = {edition:?}\n"
    )
}

/// A crate may be needed in two versions.
fn folder(about: &Value) -> String {
    match text(&about["name"]) {
        "opencl3" => "opencl3".to_owned(),
        name => format!("{name}-{}", text(&about["version"])),
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

struct Crates {
    folder: PathBuf,
    identity: DefaultHasher,
}

impl Crates {
    fn copy(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        if from.is_file() {
            return self.write(to, fs::read(from)?);
        }
        let mut names = Vec::from_iter(fs::read_dir(from)?.flatten().map(|it| it.file_name()));
        names.sort();
        names.iter().try_for_each(|name| self.copy(&from.join(name), &to.join(name)))
    }

    fn write(&mut self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
        (name.as_ref(), contents.as_ref()).hash(&mut self.identity);
        let path = self.folder.join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(path, contents)
    }
}
