//! The functions that the layer stands in front of.
//!
//! A hook is as safe to call as the function of its name, and hands its arguments on to that.

/// Defines hooks, and a function `install` that puts them in a loader's table.
macro_rules! hooks {
    ($($(#[$about:meta])* fn $name:ident($($parameter:ident: $ty:ty),* $(,)?) -> $result:ty $body:block)*) => {
        extensions! { $($(#[$about])* fn $name($($parameter: $ty),*) -> $result $body)* }

        pub fn install(table: &mut opencl_sys::cl_icd::cl_icd_dispatch) {
            $(table.$name = table.$name.and(Some($name));)*
        }
    };
}

/// Defines hooks for functions that a program asks a platform for by name.
macro_rules! extensions {
    ($($(#[$about:meta])* fn $name:ident($($parameter:ident: $ty:ty),* $(,)?) -> $result:ty $body:block)*) => {
        $($(#[$about])* pub unsafe extern "C" fn $name($($parameter: $ty),*) -> $result {
            // SAFETY: the arguments are what OpenCL asks of a caller.
            unsafe { $body }
        })*
    };
}

mod buffers;
mod commands;
mod kernels;
mod launches;
mod programs;
mod usm;
mod waits;

pub fn install(table: &mut opencl_sys::cl_icd::cl_icd_dispatch) {
    let all = [
        buffers::install,
        commands::install,
        kernels::install,
        launches::install,
        programs::install,
        usm::install,
        waits::install,
    ];
    all.iter().for_each(|install| install(table));
}
