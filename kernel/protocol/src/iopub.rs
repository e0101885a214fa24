//! The one owner of the IOPub socket. It keeps the order in which things were published, and
//! batches stream text to stay under jupyter_server's limit of 1,000 messages a second.

use crate::wire::{Codec, Incoming, Outgoing};
use clbook_report::Stream;
use serde_json::json;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout_at};
use zeromq::{PubSocket, SocketSend, ZmqMessage};

const BATCH_TIME: Duration = Duration::from_millis(50);

enum Event {
    Message(Outgoing),
    Text(Arc<Incoming>, Stream, String),
    Flush(oneshot::Sender<()>),
}

#[derive(Clone)]
pub struct Publisher(UnboundedSender<Event>);

impl Publisher {
    pub fn start(socket: PubSocket, codec: Codec) -> Self {
        let (sender, events) = unbounded_channel();
        tokio::spawn(Owner { socket, codec, batches: Vec::new() }.run(events));
        Publisher(sender)
    }

    // Sending fails only once the kernel is shutting down, when nobody is left to tell.
    pub fn send(&self, message: Outgoing) {
        let _ = self.0.send(Event::Message(message));
    }

    pub fn text(&self, parent: &Arc<Incoming>, stream: Stream, text: String) {
        let _ = self.0.send(Event::Text(parent.clone(), stream, text));
    }

    /// Blocks until everything before it has been published.
    pub fn flush(&self) {
        let (done, flushed) = oneshot::channel();
        let _ = self.0.send(Event::Flush(done));
        let _ = flushed.blocking_recv();
    }

    pub fn status(&self, parent: &Incoming, state: &str) {
        self.send(parent.child("status", json!({ "execution_state": state })));
    }
}

struct Owner {
    socket: PubSocket,
    codec: Codec,
    batches: Vec<(Arc<Incoming>, Stream, String)>,
}

impl Owner {
    async fn run(mut self, mut events: UnboundedReceiver<Event>) {
        let mut due = Instant::now();
        loop {
            if Instant::now() >= due {
                self.flush().await;
            }
            let event = match self.batches.is_empty() {
                true => Ok(events.recv().await),
                false => timeout_at(due, events.recv()).await,
            };
            match event {
                Ok(Some(Event::Message(message))) => {
                    self.flush().await;
                    self.publish(message).await;
                }
                Ok(Some(Event::Text(parent, stream, text))) => {
                    if self.batches.is_empty() {
                        due = Instant::now() + BATCH_TIME;
                    }
                    match self.batches.iter_mut().find(|batch| batch.1 == stream) {
                        Some(batch) => batch.2.push_str(&text),
                        None => self.batches.push((parent, stream, text)),
                    }
                }
                Ok(Some(Event::Flush(done))) => {
                    self.flush().await;
                    let _ = done.send(());
                }
                Ok(None) => return,
                Err(_due) => {}
            }
        }
    }

    async fn flush(&mut self) {
        for (parent, stream, text) in std::mem::take(&mut self.batches) {
            self.publish(parent.child("stream", json!({ "name": stream.name(), "text": text })))
                .await;
        }
    }

    async fn publish(&mut self, message: Outgoing) {
        if let Ok(frames) = ZmqMessage::try_from(self.codec.encode(message.broadcast())) {
            // A subscriber that has left is no fault of ours.
            let _ = self.socket.send(frames).await;
        }
    }
}
