//! The JupyterLab extension, whose source and build are in kernel/editor.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

/// The script registers itself under this name.
pub const NAME: &str = "clbook-editor";

const SCRIPT: &str = include_str!("../../editor/dist/entry.js");

/// Makes `folder` a prebuilt extension, in place of any earlier version.
pub fn write(folder: &Path) -> io::Result<()> {
    // Browsers cache the script, so another one needs another name.
    let mut hasher = DefaultHasher::new();
    SCRIPT.hash(&mut hasher);
    let script = format!("static/remoteEntry.{:016x}.js", hasher.finish());
    let package = serde_json::json!({
        "name": NAME,
        "version": env!("CARGO_PKG_VERSION"),
        "description": "Highlights clbook's OpenCL cells, SYCL cells and directives",
        "license": env!("CARGO_PKG_LICENSE"),
        "dependencies": { "@jupyterlab/notebook": "^4.0.0" },
        "jupyterlab": { "extension": true, "_build": { "load": script, "extension": "./extension" } },
    });
    let scripts = folder.join("static");
    if scripts.exists() {
        fs::remove_dir_all(&scripts)?;
    }
    fs::create_dir_all(scripts)?;
    fs::write(folder.join(script), SCRIPT)?;
    fs::write(folder.join("package.json"), format!("{package:#}\n"))
}
