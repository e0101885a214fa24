//! The sockets, the control channel, and the end of the kernel's life.

use crate::About;
use crate::iopub::Publisher;
use crate::shell::{Links, Shell};
use crate::wire::{Codec, Incoming, Outgoing, PROTOCOL_VERSION};
use anyhow::{Context, ensure};
use clbook_report::terminal::complain;
use clbook_report::{DebugAdapter, Interrupt, Language};
use jupyter_protocol::{ConnectionInfo, KernelInfoReply, ReplyStatus};
use rustix::process::{Pid, test_kill_process};
use serde_json::{Value, json};
use std::sync::mpsc;
use std::time::Duration;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::time::{sleep, timeout};
use zeromq::{PubSocket, RouterSocket, Socket, SocketRecv, SocketSend, ZmqMessage};

/// zeromq has no linger, so the last messages get this long to leave.
const LINGER: Duration = Duration::from_millis(100);
/// How long a client that has stopped reading may hold up the replies to the others.
const STALL: Duration = Duration::from_secs(5);

pub async fn run<L: Language>(
    connection: &ConnectionInfo,
    about: About,
    debugger: impl DebugAdapter,
    start: impl FnOnce(Interrupt) -> L + Send + 'static,
) -> anyhow::Result<()> {
    let scheme = &connection.signature_scheme;
    ensure!(
        scheme == "hmac-sha256" || connection.key.is_empty(),
        "the signature scheme {scheme:?} is not supported; use hmac-sha256"
    );
    let mut sigint = signal(SignalKind::interrupt())?;
    let mut sigterm = signal(SignalKind::terminate())?;
    let codec = Codec::new(&connection.key);
    let interrupt = Interrupt::default();
    let (to_shell, requests) = mpsc::channel();
    let (to_asker, answers) = mpsc::channel();
    let (to_control, mut controls) = unbounded_channel();

    let iopub = Publisher::start(bind::<PubSocket>(&connection.iopub_url()).await?, codec.clone());
    tokio::spawn(echo(bind(&connection.hb_url()).await?));
    let stdin = route(bind(&connection.stdin_url()).await?, &codec, move |message, _| {
        let _ = to_asker.send(message);
    });
    let from_shell = to_control.clone();
    route(bind(&connection.control_url()).await?, &codec, move |message, replies| {
        let _ = to_control.send((message, replies.clone()));
    });
    let replies = route(bind(&connection.shell_url()).await?, &codec, move |message, replies| {
        // Older clients ask for shutdown on the shell channel.
        if message.kind() == "shutdown_request" {
            let _ = from_shell.send((message, replies.clone()));
        } else {
            let _ = to_shell.send(message);
        }
    });

    let name = about.implementation;
    let info = kernel_info(about);
    let links = Links {
        requests,
        replies,
        stdin,
        answers,
        iopub: iopub.clone(),
        interrupt: interrupt.clone(),
    };
    let shell_info = info.clone();
    std::thread::Builder::new()
        .name("language".to_owned())
        .stack_size(clbook_report::STACK_BYTES)
        .spawn(move || {
            Shell::new(start(links.interrupt.clone()), links, name, shell_info).run();
        })?;

    let mut orphaned = std::pin::pin!(parent_exit());
    loop {
        let (request, replies) = tokio::select! {
            Some(control) = controls.recv() => control,
            _ = sigint.recv() => { interrupt.raise(); continue }
            _ = sigterm.recv() => return Ok(()),
            () = &mut orphaned => return Ok(()),
        };
        if !request.is_request() {
            continue;
        }
        iopub.status(&request, "busy");
        let _ = replies.send(match request.kind() {
            "debug_request" => debug_reply(&request, &debugger, &iopub),
            _ => control_reply(&request, &info, &interrupt),
        });
        iopub.status(&request, "idle");
        if request.kind() == "shutdown_request" {
            sleep(LINGER).await;
            return Ok(());
        }
    }
}

fn control_reply(request: &Incoming, info: &Value, interrupt: &Interrupt) -> Outgoing {
    match request.kind() {
        "kernel_info_request" => request.reply(info),
        "interrupt_request" => {
            interrupt.raise();
            request.reply(json!({ "status": "ok" }))
        }
        "shutdown_request" => {
            interrupt.raise();
            let content: Value = serde_json::from_slice(&request.content).unwrap_or_default();
            request.reply(json!({ "status": "ok", "restart": content["restart"] == true }))
        }
        _ => request.refuse("the control channel has no such request"),
    }
}

fn debug_reply(request: &Incoming, debugger: &impl DebugAdapter, iopub: &Publisher) -> Outgoing {
    let content = serde_json::from_slice(&request.content).unwrap_or_default();
    let (parent, iopub) = (request.clone(), iopub.clone());
    let events = Box::new(move |event| iopub.send(parent.child("debug_event", event)));
    request.reply(debugger.answer(&content, events))
}

fn kernel_info(about: About) -> Value {
    json!(KernelInfoReply {
        status: ReplyStatus::Ok,
        protocol_version: PROTOCOL_VERSION.to_owned(),
        implementation: about.implementation.to_owned(),
        implementation_version: about.version.to_owned(),
        language_info: about.language,
        banner: about.banner,
        help_links: Vec::new(),
        debugger: true,
        error: None,
    })
}

async fn bind<S: Socket>(url: &str) -> anyhow::Result<S> {
    // A restarted kernel finds its predecessor's socket file, which zeromq will not replace.
    if let Some(path) = url.strip_prefix("ipc://") {
        let _ = std::fs::remove_file(path);
    }
    let mut socket = S::new();
    socket.bind(url).await.with_context(|| format!("cannot listen on {url}"))?;
    Ok(socket)
}

async fn echo(mut socket: RouterSocket) {
    while let Ok(ping) = socket.recv().await {
        let _ = timeout(STALL, socket.send(ping)).await;
    }
}

/// Hands each well-signed message to `deliver`, and sends whatever is put into the returned queue.
fn route(
    socket: RouterSocket,
    codec: &Codec,
    deliver: impl Fn(Incoming, &UnboundedSender<Outgoing>) + Send + 'static,
) -> UnboundedSender<Outgoing> {
    let (mut writer, mut reader) = socket.split();
    let (sender, mut queue) = unbounded_channel();
    let (encoder, decoder, replies) = (codec.clone(), codec.clone(), sender.clone());
    tokio::spawn(async move {
        while let Some(message) = queue.recv().await {
            if let Ok(frames) = ZmqMessage::try_from(encoder.encode(message)) {
                // A client that has left is no fault of ours.
                let _ = timeout(STALL, writer.send(frames)).await;
            }
        }
    });
    tokio::spawn(async move {
        while let Ok(frames) = reader.recv().await {
            match decoder.decode(&frames.into_vec()) {
                Ok(message) => deliver(message, &replies),
                Err(cause) => complain(format!("dropped a message: {cause}")),
            }
        }
    });
    sender
}

/// Ends when the Jupyter that started this kernel has gone.
async fn parent_exit() {
    let parent =
        std::env::var("JPY_PARENT_PID").ok().and_then(|pid| Pid::from_raw(pid.parse().ok()?));
    let Some(parent) = parent else { return std::future::pending().await };
    while test_kill_process(parent) != Err(rustix::io::Errno::SRCH) {
        sleep(Duration::from_millis(500)).await;
    }
}
