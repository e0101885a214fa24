//! The macros that a device's compiler defines. Only it knows them, so it is asked.

use crate::hardware::Hardware;
use crate::probe::Probe;
use crate::running::Running;
use clbook_device::Code;
use clbook_report::Result;
use std::collections::{BTreeMap, BTreeSet, HashMap};

const BYTES_PER_MACRO: usize = 256;

#[derive(Default)]
pub struct DriverMacros {
    /// For each set of build options, the names asked about and the bodies of those that exist.
    answers: HashMap<String, BTreeMap<String, Option<String>>>,
}

impl DriverMacros {
    pub fn known(&self, options: &str) -> BTreeMap<String, String> {
        let answers = self.answers.get(options).into_iter().flatten();
        answers.filter_map(|(name, body)| Some((name.clone(), body.clone()?))).collect()
    }

    /// Whether this added to what is `known`.
    pub fn learn(
        &mut self,
        names: &BTreeSet<String>,
        options: &str,
        hardware: &mut Hardware,
        running: &mut Running,
    ) -> Result<bool> {
        let answers = self.answers.entry(options.to_owned()).or_default();
        let new: Vec<&String> = names.iter().filter(|name| !answers.contains_key(*name)).collect();
        if new.is_empty() {
            return Ok(false);
        }
        let text = ask(&new, options, hardware, running)?;
        let defined: HashMap<&str, &str> =
            text.lines().filter_map(|it| it.split_once('=')).collect();
        let body = |name: &String| defined.get(name.as_str()).map(|body| (*body).to_owned());
        answers.extend(new.into_iter().map(|name| (name.clone(), body(name))));
        Ok(!defined.is_empty())
    }
}

/// A line `NAME=BODY` for each that is defined.
fn ask(
    names: &[&String],
    options: &str,
    hardware: &mut Hardware,
    running: &mut Running,
) -> Result<String> {
    let line = |name: &&String| {
        // `__has_include` and its kin may be expanded only with their brackets.
        let is_operator = name.starts_with("__has_") || name.starts_with("__is_");
        let body = if is_operator { "1" } else { name };
        format!("#ifdef {name}\n\"{name}=\" CLBOOK_BODY({body}) \"\\n\"\n#endif\n")
    };
    let answer_bytes = names.iter().map(|name| name.len() + BYTES_PER_MACRO).sum();
    let text = format!(
        "#define CLBOOK_TEXT(x) #x\n#define CLBOOK_BODY(x) CLBOOK_TEXT(x)\n\
         constant char clbook_text[] = \"\"\n{};\n\
         kernel void clbook_macros(global char *clbook_out) {{\n\
         for (uint clbook_i = 0; clbook_i < sizeof clbook_text && clbook_i < {}; clbook_i++)\n\
         clbook_out[clbook_i] = clbook_text[clbook_i];\n}}\n",
        names.iter().map(line).collect::<String>(),
        answer_bytes,
    );
    let code = Code { text, options: options.to_owned() };
    let probe = Probe { code, kernel: "clbook_macros", answer_bytes, purpose: "the build" };
    // With no answer the options are at fault, which the program's own build will say.
    let answer = probe.run(hardware, running)?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&answer).into_owned())
}
