//! The ways in which the host learns that a command has finished.

use crate::driver::list;
use crate::host::host;
use crate::objects::objects;
use opencl_sys::*;
use std::ffi::c_void;

type Notify = Option<unsafe extern "C" fn(cl_event, cl_int, *mut c_void)>;

hooks! {
    fn clFinish(queue: cl_command_queue) -> cl_int {
        host().finish(|command| command.queue == queue as usize);
        next!(clFinish(queue))
    }

    fn clWaitForEvents(count: cl_uint, events: *const cl_event) -> cl_int {
        finish(list(events, count as usize));
        next!(clWaitForEvents(count, events))
    }

    fn clGetEventInfo(event: cl_event, name: cl_uint, room: usize, value: *mut c_void, size: *mut usize) -> cl_int {
        if name == CL_EVENT_COMMAND_EXECUTION_STATUS {
            finish(&[event]);
        }
        next!(clGetEventInfo(event, name, room, value, size))
    }

    fn clSetEventCallback(event: cl_event, status: cl_int, notify: Notify, data: *mut c_void) -> cl_int {
        finish(&[event]);
        next!(clSetEventCallback(event, status, notify, data))
    }

    fn clCreateUserEvent(context: cl_context, status: *mut cl_int) -> cl_event {
        let event = next!(clCreateUserEvent(context, status));
        objects().unset_events += usize::from(!event.is_null());
        host().stop_waiting();
        event
    }

    fn clSetUserEventStatus(event: cl_event, new: cl_int) -> cl_int {
        let status = next!(clSetUserEventStatus(event, new));
        let unset = &mut objects().unset_events;
        *unset = unset.saturating_sub(usize::from(status == CL_SUCCESS));
        status
    }
}

fn finish(events: &[cl_event]) {
    host().finish(|command| events.contains(&(command.event as cl_event)));
}
