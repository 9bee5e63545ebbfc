//! A whole server on loopback under a flood and a greedy client. Its time is virtual.

use std::net::{Ipv4Addr, UdpSocket};

use netcore::{Channel, ClientConfig, Instant, Party, Recipient};
use netcore_test_support::{Dice, ms, secs, with};

use super::{Bulk, Client, Echo, Server};

/// Sends junk and queries, and asks for keys that it never uses.
struct Stranger(UdpSocket);

impl Stranger {
    fn new(host: u8, server: &Server) -> Self {
        let socket = UdpSocket::bind((Ipv4Addr::new(127, 0, 0, host), 0)).unwrap();
        socket.connect(server.address).unwrap();
        socket.set_nonblocking(true).unwrap();
        Self(socket)
    }

    /// Returns how many handshakes it has got half through since its last turn.
    fn pester(&self, dice: &mut Dice) -> usize {
        let (mut answer, mut accepts) = ([0; 1200], 0);
        while let Ok(length) = self.0.recv(&mut answer) {
            accepts += usize::from(answer[0] == 5);
            if answer[0] == 2 {
                let terms = [0xb0, 4, 0, 0, 1, 0, 0, 0, 1, 0];
                let kind = dice.pick(&[4, 4, 4, 6]);
                self.0.send(&[&[kind], &answer[1..length], &terms, &[1; 101]].concat()).unwrap();
            }
        }
        let mut junk = Vec::from_iter((0..150).flat_map(|_| dice.bits().to_le_bytes()));
        self.0.send(&[b"\x01netcore\x01\x00", &junk[..54]].concat()).unwrap();
        self.0.send(&[b"\x07netcore", &junk[..372]].concat()).unwrap();
        junk[0] = dice.below(10) as u8;
        self.0.send(&junk[..dice.below(1200)]).unwrap();
        accepts
    }
}

#[test]
fn a_flood_and_a_greedy_client_disconnect_nobody_and_take_little_memory() {
    const FRAMES: u32 = 750;
    let (mut server, mut now, mut dice) = (Server::start(), Instant::ZERO, Dice::new(1));
    let strangers = Vec::from_iter((0..300).map(|n| Stranger::new(2 + (n % 12) as u8, &server)));
    let mut strangers = strangers.iter().cycle();
    let fast = with(|it: &mut ClientConfig| it.connection.initial_bits_per_second = 100_000_000);
    let mut greedy = Client::start(&server, 99, fast);
    let (mut players, mut half_finished, mut peak_bytes) = (Vec::new(), 0, 0);

    for frame in 0..FRAMES + 100 {
        // The later ones join while every pending place is taken.
        if frame % 60 == 0 && players.len() < 8 {
            players.push((Client::start(&server, 1 + u64::from(frame), Default::default()), 0));
        }
        let pester = |stranger: &Stranger| stranger.pester(&mut dice);
        half_finished += strangers.by_ref().take(20).map(pester).sum::<usize>();
        for (player, sent) in &mut players {
            if frame < FRAMES {
                player.service.send_to_server(&Echo(*sent)).unwrap();
                *sent += 1;
            }
            player.frame(now);
            assert!(*sent - player.echoes < 100, "a player waited two seconds");
        }
        let bulk = Bulk(&[0; 1000]);
        while greedy.service.send_to_server(&bulk).is_ok() {}
        for _ in 0..=greedy.service.send_budget_bytes(Party::Server).unwrap() / 1000 {
            greedy.service.send_on(Channel::UNRELIABLE, Recipient::Server, &bulk).unwrap();
        }
        greedy.frame(now);
        server.frame(now);
        peak_bytes = peak_bytes.max(server.held_bytes);
        now += ms(20);
    }

    assert!(players.iter().all(|(player, sent)| player.echoes == *sent));
    assert_eq!(server.service.clients().count(), 9);
    assert!(half_finished > 1000, "{half_finished}");
    let greedy_id = Party::from(greedy.service.client_id().unwrap());
    assert!(server.service.stats(greedy_id).unwrap().rate_limited_datagrams > 0);
    let allowed_bytes = (512 << 10) * (now + secs(2)).since_origin().as_secs() as usize;
    assert!((1 << 20..allowed_bytes).contains(&server.bulk_bytes), "{}", server.bulk_bytes);
    // The greedy client's queue, a second of its rate in the inbox, and 8 KiB for each connection.
    assert!(peak_bytes < (4352 + 1024 + 8 * 265) << 10, "{peak_bytes}");
    println!("{half_finished} half-finished handshakes; the server held {peak_bytes} bytes");
}
