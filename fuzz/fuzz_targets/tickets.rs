//! Opens arbitrary bytes as a ticket, and a genuine ticket that they have changed.

#![no_main]

use std::time::Duration;

use netcore::Seed;
use netcore::connection::{Ticket, TicketKey};

const KEYS: [TicketKey; 2] = [TicketKey::new(0, [1; 32]), TicketKey::new(1, [2; 32])];

libfuzzer_sys::fuzz_target!(|input: (u64, u64, u64, &[u8], &[u8])| {
    let (account, expiry_s, now_s, user_data, noise) = input;
    let seal = |ticket: &Ticket| ticket.seal(&KEYS[0], Seed::insecure(ticket.account));
    let open = |sealed: &[u8]| Ticket::open(sealed, &KEYS, Duration::from_secs(now_s));
    // The fuzzer sees what this function compares, and so can bring back an earlier input's ticket.
    let is_forged = |sealed: &[u8]| open(sealed).is_ok_and(|ticket| seal(&ticket) != sealed);
    assert!(!is_forged(noise));

    let ticket = Ticket::new(account, expiry_s).with_user_data(user_data);
    let sealed = seal(&ticket);
    assert_eq!(open(&sealed).ok(), (now_s < expiry_s).then_some(ticket));

    let mut changed = sealed;
    changed.iter_mut().zip(noise).for_each(|(byte, flips)| *byte ^= flips);
    assert!(!is_forged(&changed));
});
