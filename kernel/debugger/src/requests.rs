//! The front end's requests, each with its response.

use crate::cells::{PREFIX, SEED, SUFFIX};
use crate::session::{Order, Session, THREAD};
use crate::view::View;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const FINDINGS: &str = "findings";

#[derive(Deserialize)]
struct Place {
    path: String,
}

#[derive(Deserialize)]
struct Breakpoint {
    line: std::num::NonZeroUsize,
}

pub fn answer(session: &mut Session, request: &Value) -> Value {
    let command = request["command"].as_str().unwrap_or_default();
    let (success, key, content) = match body(session, command, &request["arguments"]) {
        Ok(body) => (true, "body", body),
        Err(message) => (false, "message", message.into()),
    };
    let mut response = json!({
        "seq": session.next_message(), "type": "response", "request_seq": request["seq"].as_u64().unwrap_or(0),
        "command": command, "success": success, "body": {},
    });
    response[key] = content;
    response
}

fn read<T: DeserializeOwned>(arguments: &Value, name: &str) -> Result<T, String> {
    T::deserialize(&arguments[name])
        .map_err(|cause| format!("the argument `{name}` is missing or wrong: {cause}"))
}

fn paused(session: &Session) -> Result<&View, String> {
    session.view.as_ref().ok_or_else(|| "no kernel is paused".to_owned())
}

fn body(session: &mut Session, command: &str, arguments: &Value) -> Result<Value, String> {
    let mut go_on = |order| {
        paused(session)?;
        session.resume(Some(order));
        Ok(json!({ "allThreadsContinued": true }))
    };
    Ok(match command {
        "continue" => return go_on(Order::Continue),
        "next" => return go_on(Order::StepOver),
        "stepIn" => return go_on(Order::StepIn),
        "stepOut" => return go_on(Order::StepOut),
        "initialize" => {
            session.is_started = true;
            json!({
                "supportsConfigurationDoneRequest": true, "supportsTerminateRequest": true,
                "exceptionBreakpointFilters": [{
                    "filter": FINDINGS, "label": "Findings", "default": false,
                    "description": "Pause at the checker's findings, even with no breakpoint",
                }],
            })
        }
        "attach" => {
            session.is_started = true;
            session.tell("initialized", json!({}));
            json!({})
        }
        "configurationDone" => json!({}),
        "disconnect" | "terminate" => {
            session.end();
            session.tell("terminated", json!({}));
            json!({})
        }
        "pause" => {
            session.wants_pause = session.view.is_none();
            json!({})
        }
        "debugInfo" => info(session),
        "dumpCell" => {
            json!({ "sourcePath": session.cells.add(&read::<String>(arguments, "code")?) })
        }
        "source" => {
            let Place { path } = read(arguments, "source")?;
            let text = session.cells.text(&path).ok_or(format!("no cell has the path {path}"))?;
            json!({ "content": text, "mimeType": "text/x-csrc" })
        }
        "setBreakpoints" => set_breakpoints(session, arguments)?,
        "setExceptionBreakpoints" => {
            session.stops_at_findings =
                read::<Vec<String>>(arguments, "filters")?.iter().any(|it| it == FINDINGS);
            json!({})
        }
        "threads" => json!({ "threads": [{ "id": THREAD, "name": "work-group" }] }),
        "modules" => json!({ "modules": [], "totalModules": 0 }),
        // JupyterLab asks for these a moment after a pause, which may have ended by then.
        "stackTrace" => {
            let frames = session.view.as_ref().map_or(&[][..], |it| &it.frames);
            json!({ "stackFrames": frames, "totalFrames": frames.len() })
        }
        "scopes" => {
            let frame: usize = read(arguments, "frameId")?;
            let scope =
                json!({ "name": "Work-group", "variablesReference": frame, "expensive": false });
            let is_current =
                session.view.as_ref().is_some_and(|it| it.entries(Some(frame)).is_ok());
            json!({ "scopes": Vec::from_iter(is_current.then_some(scope)) })
        }
        "variables" => {
            let all = paused(session)?.entries(Some(read(arguments, "variablesReference")?))?;
            let start = read::<Option<usize>>(arguments, "start")?.unwrap_or(0);
            let count = read::<Option<usize>>(arguments, "count")?.filter(|it| *it > 0);
            json!({ "variables": Vec::from_iter(all.iter().skip(start).take(count.unwrap_or(all.len()))) })
        }
        "inspectVariables" => {
            json!({ "variables": paused(session).and_then(|it| it.entries(None)).unwrap_or_default() })
        }
        "evaluate" => {
            let name: String = read(arguments, "expression")?;
            let entry = paused(session)?.find(read(arguments, "frameId")?, name.trim())?;
            json!({ "result": entry.value, "variablesReference": entry.variables_reference })
        }
        _ => return Err(format!("this debugger has no command `{command}`")),
    })
}

fn info(session: &Session) -> Value {
    let breakpoints = session.cells.breakpoints.iter().map(|(path, lines)| {
        json!({ "source": path, "breakpoints": Vec::from_iter(lines.iter().map(|it| json!({ "line": it }))) })
    });
    json!({
        "isStarted": session.is_started, "hashMethod": "Murmur2", "hashSeed": SEED,
        "tmpFilePrefix": PREFIX, "tmpFileSuffix": SUFFIX, "breakpoints": Vec::from_iter(breakpoints),
        "stoppedThreads": Vec::from_iter(session.view.as_ref().map(|_| THREAD)),
        "richRendering": false, "exceptionPaths": [], "copyToGlobals": false,
    })
}

fn set_breakpoints(session: &mut Session, arguments: &Value) -> Result<Value, String> {
    let Place { path } = read(arguments, "source")?;
    let asked: Option<Vec<Breakpoint>> = read(arguments, "breakpoints")?;
    let lines = Vec::from_iter(asked.iter().flatten().map(|it| it.line.get()));
    let moved = session.cells.set_breakpoints(&path, &lines);
    let answer = |(line, moved): (usize, Option<usize>)| {
        let mut it = json!({ "verified": moved.is_some(), "line": moved.unwrap_or(line), "source": { "path": path } });
        if moved.is_none() {
            it["message"] = "only a statement of OpenCL C can be paused at".into();
        }
        it
    };
    Ok(json!({ "breakpoints": Vec::from_iter(std::iter::zip(lines, moved).map(answer)) }))
}
