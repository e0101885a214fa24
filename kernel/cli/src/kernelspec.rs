//! The kernelspec, by which Jupyter knows how to start clbook.

use crate::editor;
use anyhow::Context;
use clbook_report::terminal::say;
use std::fs;
use std::path::PathBuf;

/// That of cells with no `%` line.
pub const LANGUAGE: &str = "rust";

const LOGOS: [(&str, &[u8]); 3] = [
    ("logo-32x32.png", include_bytes!("../logo/logo-32x32.png")),
    ("logo-64x64.png", include_bytes!("../logo/logo-64x64.png")),
    ("logo-svg.svg", include_bytes!("../logo/logo-svg.svg")),
];

#[derive(clap::Args)]
pub struct Place {
    /// Use PREFIX/share/jupyter, such as a virtual environment's, and not the user's own Jupyter folder
    #[arg(long)]
    prefix: Option<PathBuf>,
}

impl Place {
    fn data_folder(&self) -> anyhow::Result<PathBuf> {
        let chosen = std::env::var_os("JUPYTER_DATA_DIR")
            .filter(|folder| !folder.is_empty())
            .map(PathBuf::from);
        let folder = self.prefix.as_ref().map(|prefix| prefix.join("share/jupyter")).or(chosen);
        folder
            .or_else(|| Some(dirs::data_dir()?.join("jupyter")))
            .context("there is no home folder; give --prefix")
    }

    fn kernel_folder(&self) -> anyhow::Result<PathBuf> {
        Ok(self.data_folder()?.join("kernels/clbook"))
    }

    fn editor_folder(&self) -> anyhow::Result<PathBuf> {
        Ok(self.data_folder()?.join("labextensions").join(editor::NAME))
    }
}

pub fn install(place: &Place) -> anyhow::Result<()> {
    let folder = place.kernel_folder()?;
    let spec = serde_json::json!({
        "argv": [std::env::current_exe()?, "kernel", "{connection_file}"],
        "display_name": "OpenCL (clbook)",
        "language": LANGUAGE,
        "interrupt_mode": "message",
        "metadata": { "debugger": true },
    });
    let written = fs::create_dir_all(&folder)
        .and_then(|()| fs::write(folder.join("kernel.json"), format!("{spec:#}\n")))
        .and_then(|()| {
            LOGOS.iter().try_for_each(|(name, bytes)| fs::write(folder.join(name), bytes))
        });
    written.with_context(|| format!("cannot write to {}", folder.display()))?;
    say(format!("Registered the kernel in {}", folder.display()))?;
    let folder = place.editor_folder()?;
    editor::write(&folder).with_context(|| format!("cannot write to {}", folder.display()))?;
    Ok(())
}

pub fn uninstall(place: &Place) -> anyhow::Result<()> {
    for folder in [place.kernel_folder()?, place.editor_folder()?].iter().filter(|it| it.exists()) {
        fs::remove_dir_all(folder)
            .with_context(|| format!("cannot remove {}", folder.display()))?;
        say(format!("Removed {}", folder.display()))?;
    }
    Ok(())
}

/// The folder of a kernelspec that Jupyter would find, and whose program can be run.
pub fn registered() -> Option<PathBuf> {
    let listed = std::env::var_os("JUPYTER_PATH").unwrap_or_default();
    let program = std::env::current_exe().unwrap_or_default();
    let beside = program.ancestors().map(|folder| folder.join("share/jupyter"));
    let own = Place { prefix: None }.data_folder().ok();
    let system = ["/usr/local/share/jupyter", "/usr/share/jupyter"].map(PathBuf::from);
    let folders = std::env::split_paths(&listed).chain(beside).chain(own).chain(system);
    folders.map(|folder| folder.join("kernels/clbook")).find(|folder| {
        let spec: Option<serde_json::Value> = fs::read(folder.join("kernel.json"))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let answers = |program: &str| {
            // The wheel's kernelspec names the program from its own folder.
            std::process::Command::new(program.replace("{resource_dir}", &folder.to_string_lossy()))
                .arg("--version")
                .output()
                .is_ok_and(|output| output.status.success())
        };
        spec.as_ref().and_then(|spec| spec["argv"][0].as_str()).is_some_and(answers)
    })
}
