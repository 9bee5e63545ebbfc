use std::net::UdpSocket;
use std::time::Duration;

use renet::{ConnectionConfig, DefaultChannel, RenetClient, RenetServer};
use renet_netcode::{
    ClientAuthentication, ConnectToken, NetcodeClientTransport, NetcodeServerTransport,
    ServerAuthentication, ServerConfig, generate_random_bytes,
};

use crate::{FRAME, Heard, Star};

const PROTOCOL_ID: u64 = 1;

pub struct RenetStar {
    server: RenetServer,
    transport: NetcodeServerTransport,
    clients: Vec<(RenetClient, NetcodeClientTransport)>,
}

impl Star for RenetStar {
    const NAME: &str = "renet";

    fn connect(clients: usize) -> Self {
        let config =
            || ConnectionConfig { available_bytes_per_tick: 1 << 30, ..Default::default() };
        let bind = || UdpSocket::bind("127.0.0.1:0").unwrap();
        let (socket, private_key, now) = (bind(), generate_random_bytes(), Duration::ZERO);
        let addresses = vec![socket.local_addr().unwrap()];
        let dial = |id| {
            let (expiry_s, timeout_s, to) = (60, 10, addresses.clone());
            let connect_token = ConnectToken::generate(
                now,
                PROTOCOL_ID,
                expiry_s,
                id,
                timeout_s,
                to,
                None,
                &private_key,
            );
            let secure = ClientAuthentication::Secure { connect_token: connect_token.unwrap() };
            (RenetClient::new(config()), NetcodeClientTransport::new(now, secure, bind()).unwrap())
        };
        let server_config = ServerConfig {
            current_time: now,
            max_clients: clients,
            protocol_id: PROTOCOL_ID,
            public_addresses: addresses.clone(),
            authentication: ServerAuthentication::Secure { private_key },
        };
        let mut star = Self {
            server: RenetServer::new(config()),
            transport: NetcodeServerTransport::new(server_config, socket).unwrap(),
            clients: (0..clients as u64).map(dial).collect(),
        };
        for _ in 0..100 {
            star.frame(0, false);
        }
        star
    }

    fn frame(&mut self, messages_each: u32, reliable: bool) -> Heard {
        let channel = u8::from(match reliable {
            true => DefaultChannel::ReliableOrdered,
            false => DefaultChannel::Unreliable,
        });
        for client in 0..self.clients.len() as u64 {
            for id in 0..messages_each {
                let coordinate = (id as f32).to_bits();
                // The cheapest encoding that there is: a copy, with no check.
                let place = [id, coordinate, coordinate, coordinate];
                let bytes = renet::Bytes::copy_from_slice(bytemuck::bytes_of(&place));
                self.server.send_message(client, channel, bytes);
            }
        }
        self.transport.send_packets(&mut self.server);

        let mut heard = Heard::default();
        for (client, transport) in &mut self.clients {
            client.update(FRAME);
            transport.update(FRAME, client).unwrap();
            while let Some(bytes) = client.receive_message(channel) {
                let [id, position @ ..]: [u32; 4] = bytemuck::pod_read_unaligned(&bytes);
                heard.add(id, position.map(f32::from_bits));
            }
            if client.is_connected() {
                transport.send_packets(client).unwrap();
            }
        }
        self.server.update(FRAME);
        self.transport.update(FRAME, &mut self.server).unwrap();
        heard
    }
}
