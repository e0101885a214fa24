//! What the driver cannot be asked about the program's objects. Each is known by its handle.

use clbook_layer_wire::Argument;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

pub struct Objects {
    /// A new object may get the handle of one that is gone, and then takes its place here.
    pub all: BTreeMap<usize, Object>,
    /// While a user's event is unset, waiting for a queue may never end.
    pub unset_events: usize,
}

#[derive(Clone)]
pub enum Object {
    /// A buffer or an image, with the size that was asked for if it was given more.
    Memory(Option<usize>),
    Sampler,
    /// One that was made from SPIR-V has that.
    Program(Option<Module>),
    Kernel(Bindings),
}

#[derive(Clone)]
pub struct Module {
    pub bytes: Arc<[u8]>,
    pub digest: u64,
    pub constants: Vec<(u32, Vec<u8>)>,
}

#[derive(Clone, Default)]
pub struct Bindings {
    /// A handle is still a value here.
    pub arguments: BTreeMap<u32, Argument>,
    pub uses_svm: bool,
}

pub fn objects() -> MutexGuard<'static, Objects> {
    static OBJECTS: Mutex<Objects> = Mutex::new(Objects { all: BTreeMap::new(), unset_events: 0 });
    crate::lock(&OBJECTS)
}

/// Passes the handle on.
pub fn remember<T>(handle: *mut T, object: Object) -> *mut T {
    if !handle.is_null() {
        objects().all.insert(handle as usize, object);
    }
    handle
}

pub fn find<T>(handle: *mut T) -> Option<Object> {
    objects().all.get(&(handle as usize)).cloned()
}

pub fn module<T>(program: *mut T) -> Option<Module> {
    if let Some(Object::Program(module)) = find(program) { module } else { None }
}
