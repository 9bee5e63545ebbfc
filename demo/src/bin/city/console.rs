//! Commands on standard input, and remarks on standard error.

use std::io;
use std::sync::mpsc::{self, Receiver};

use crate::report::say;

/// The lines of standard input, as they come.
pub(crate) fn read_lines() -> Receiver<String> {
    let (sender, receiver) = mpsc::sync_channel(16);
    std::thread::spawn(move || {
        io::stdin().lines().map_while(|line| line.ok()).try_for_each(|line| sender.send(line))
    });
    receiver
}

/// Says what has happened, in one line. Part of it may be a peer's, and nobody need be listening.
pub(crate) fn remark(text: &str) {
    say(io::stderr(), &text.replace(char::is_control, " ")).ok();
}
