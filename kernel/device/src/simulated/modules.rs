//! The recently compiled programs.

use crate::Origin;
use clbook_front_end::{Compiled, Failure, FrontEnd, Source};
use clbook_report::words;
use clbook_simulator::{Ending, Module, Program, compile};
use std::collections::{BTreeMap, HashMap, VecDeque};

/// An older program is compiled again if it is launched again.
const KEPT: usize = 32;

pub struct Modules {
    pub front_end: FrontEnd,
    recent: VecDeque<(Origin, Entry)>,
}

pub struct Entry {
    pub log: String,
    pub failure: Option<Failure>,
    pub module: Result<Module, Ending>,
    /// By the kernel's name, and by whether it can be followed.
    programs: HashMap<(String, bool), Result<Program, Ending>>,
    /// Its program-scope variables, which keep their values from launch to launch.
    pub statics: BTreeMap<usize, Vec<u8>>,
}

impl Modules {
    pub fn new(front_end: FrontEnd) -> Self {
        Modules { front_end, recent: VecDeque::new() }
    }

    pub fn compile(&mut self, source: Source) -> &mut Entry {
        self.get(Origin::Text(source), |_| {})
    }

    /// `read` supplies a module that another compiler made.
    pub fn get(&mut self, origin: Origin, read: impl FnOnce(&mut [u8])) -> &mut Entry {
        let known = self
            .recent
            .iter()
            .position(|(known, _)| *known == origin)
            .and_then(|at| self.recent.remove(at));
        // The translator may have been killed from outside, so its failure is not kept.
        let known = known.filter(|(_, entry)| entry.failure.is_none());
        let entry = known.map(|(_, entry)| entry).unwrap_or_else(|| match &origin {
            Origin::Text(source) => Entry::new(self.front_end.compile(source)),
            Origin::Module { bytes, constants, .. } => {
                let mut module = vec![0; *bytes];
                read(&mut module);
                let mut entry = Entry::new(Compiled { log: String::new(), module: Ok(module) });
                if let Ok(module) = &mut entry.module {
                    constants.iter().for_each(|(number, value)| module.specialise(*number, value));
                }
                entry
            }
        });
        self.recent.truncate(KEPT - 1);
        self.recent.push_front((origin, entry));
        &mut self.recent[0].1
    }
}

impl Entry {
    fn new(Compiled { log, module }: Compiled) -> Entry {
        let error =
            log.lines().find_map(|line| Some(words::clip(line.split_once("error: ")?.1, 120)));
        let lacking = |what: String| Ending::Unsupported(what, None);
        let (failure, (programs, statics)) = (module.as_ref().err().copied(), Default::default());
        let module = module.map_err(|_| match error {
            Some(error) => lacking(format!("something that clang refuses ({error})")),
            None => lacking("something that llvm-spirv cannot translate".to_owned()),
        });
        Entry {
            log,
            failure,
            module: module.and_then(|bytes| Module::parse(&bytes)),
            programs,
            statics,
        }
    }

    pub fn program(&mut self, kernel: &str, own_file: Option<&str>) -> Result<&Program, Ending> {
        let module = self.module.as_ref().map_err(Ending::clone)?;
        self.programs
            .entry((kernel.to_owned(), own_file.is_some()))
            .or_insert_with(|| compile(module, kernel, own_file))
            .as_ref()
            .map_err(Ending::clone)
    }
}
