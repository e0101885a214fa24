//! The notebook's programs and headers.

mod building;
mod driver_macros;
mod headers;
mod stale;
mod variants;

use clbook_device::{Code, DeviceInfo, DeviceKind, Kernel};
use clbook_diagnosis::Subject;
use clbook_front_end::{Dialect, Source};
use clbook_language::Type;
use clbook_source::{Piece, rewrite};
use driver_macros::DriverMacros;
use stale::Stale;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

pub struct Program {
    piece: Piece,
    options: Vec<String>,
    /// The macros among its options that overrule its own `#define`s.
    fixed: Vec<String>,
    pub subject: Arc<Subject>,
    pub code: Code,
    /// Its conditions were read with the macros of a device that is no longer in use.
    is_for_another_device: Cell<bool>,
    /// What the current device has said of it, which is forgotten on a move to another.
    kernels: RefCell<Option<Vec<Kernel>>>,
    standard: Cell<u32>,
    pub layouts: RefCell<HashMap<usize, Type>>,
    /// Its builds with a launch's `-D`, from the latest.
    variants: RefCell<VecDeque<Rc<Program>>>,
}

impl Program {
    /// The name of its cell.
    pub fn home(&self) -> &str {
        &self.piece.source.name
    }

    pub fn kernel(&self, name: &str) -> Option<Kernel> {
        self.kernels.borrow().iter().flatten().find(|kernel| kernel.name == name).cloned()
    }

    /// For the simulator to read as the device has.
    pub fn source_for(&self, device: &DeviceInfo) -> Source {
        let (Subject { unit, model }, options) = (&*self.subject, self.code.options.clone());
        if device.kind == DeviceKind::Simulator {
            return Source { text: self.code.text.clone(), options, dialect: Dialect::Own };
        }
        let asked = unit.defines.driver.iter().filter(|(name, _)| unit.asked.contains(*name));
        let dialect = Dialect::Of {
            standard: self.standard.get(),
            has_doubles: device.extensions.iter().any(|it| it == "cl_khr_fp64"),
            macros: asked.map(|(name, body)| (name.clone(), body.clone())).collect(),
        };
        Source {
            text: rewrite::settle_conditions(unit, model).replace('\0', " "),
            options,
            dialect,
        }
    }
}

#[derive(Default)]
pub struct Programs {
    /// By the name of each kernel and each type, the latest program to define it.
    pub kernels: BTreeMap<String, Rc<Program>>,
    pub types: BTreeMap<String, Rc<Program>>,
    pub headers: BTreeMap<String, Piece>,
    /// The kernels whose latest text gave no kernel.
    pub stale: BTreeMap<String, Stale>,
    driver_macros: DriverMacros,
}

impl Programs {
    fn add(&mut self, program: Rc<Program>) {
        for kernel in program.kernels.borrow().iter().flatten() {
            self.kernels.insert(kernel.name.clone(), program.clone());
            self.stale.remove(&kernel.name);
        }
        self.types
            .extend(program.subject.model.types.keys().map(|name| (name.clone(), program.clone())));
    }

    /// Gives `new` those of `old`'s names that no later program has taken.
    fn replace(&mut self, old: &Rc<Program>, new: &Rc<Program>) {
        let all = self.kernels.values_mut().chain(self.types.values_mut());
        all.filter(|it| Rc::ptr_eq(it, old)).for_each(|it| *it = new.clone());
    }

    pub fn forget_device(&mut self) {
        self.driver_macros = DriverMacros::default();
        for program in self.kernels.values().chain(self.types.values()) {
            program.is_for_another_device.set(!program.subject.unit.asked.is_empty());
            program.kernels.take();
            program.layouts.take();
            program.variants.take();
        }
    }
}

/// What follows each `-D` or `-I`, joined to it or not.
fn values_of(flag: &str, options: &[String]) -> Vec<String> {
    let value = |(index, option): (usize, &String)| match option.strip_prefix(flag)? {
        "" => options.get(index + 1).cloned(),
        joined => Some(joined.to_owned()),
    };
    options.iter().enumerate().filter_map(value).collect()
}
