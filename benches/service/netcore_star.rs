use netcore::{
    Channel, ClientId, Event, Instant, Message, NetworkService, Party, Protocol, Seed, ServerConfig,
};
use netcore_udp::{UdpClient, UdpServer};

use crate::{FRAME, Heard, Star};

#[derive(Message)]
#[message(id = 1, to_client)]
pub struct Place {
    pub id: u32,
    pub position: [f32; 3],
}

pub struct NetcoreStar {
    pub clients: Vec<NetworkService<Heard>>,
    server: NetworkService<Heard>,
    ids: Vec<ClientId>,
    now: Instant,
}

impl NetcoreStar {
    /// Ends with the messages waiting in each client.
    pub fn send(&mut self, messages_each: u32, reliable: bool) {
        self.now += FRAME;
        let channel = if reliable { Channel::RELIABLE_ORDERED } else { Channel::UNRELIABLE };
        for &client in &self.ids {
            for id in 0..messages_each {
                let place = Place { id, position: [id as f32; 3] };
                self.server.send_on(channel, client.into(), &place).unwrap();
            }
        }
        self.server.flush(self.now);
        self.clients.iter_mut().for_each(|client| client.receive(self.now));
    }

    pub fn poll(&mut self) -> Heard {
        let mut heard = Heard::default();
        for client in &mut self.clients {
            while let Some(event) = client.poll(&mut heard) {
                if let Event::Message(message) = event {
                    let place = message.decode::<Place>().unwrap();
                    heard.add(place.id, place.position);
                }
            }
        }
        heard
    }

    pub fn acknowledge(&mut self) {
        self.clients.iter_mut().for_each(|client| client.flush(self.now));
        self.server.receive(self.now);
        while let Some(event) = self.server.poll(&mut Heard::default()) {
            if let Event::ClientConnected(client) = event {
                self.ids.push(client);
            }
        }
    }
}

impl Star for NetcoreStar {
    const NAME: &str = "netcore";

    fn connect(clients: usize) -> Self {
        let mut protocol = Protocol::new();
        protocol.add::<Place>().unwrap();
        let service = || NetworkService::new(protocol.clone(), Seed::from_system().unwrap());
        let mut config = ServerConfig::default();
        config.connection.initial_bits_per_second = config.connection.max_bits_per_second;

        let socket = UdpServer::bind("127.0.0.1:0").unwrap();
        let address = socket.local_addr();
        let mut server = service();
        server.start_server(socket, config).unwrap();
        let dial = |_| {
            let mut client = service();
            client.start_client(UdpClient::connect(address).unwrap(), Default::default()).unwrap();
            client
        };
        let clients = (0..clients).map(dial).collect();
        let mut star = Self { clients, server, ids: Vec::new(), now: Instant::ZERO };
        for _ in 0..100 {
            star.frame(0, false);
        }
        assert!(star.clients.iter().all(|client| client.stats(Party::Server).unwrap().encrypted));
        star
    }

    fn frame(&mut self, messages_each: u32, reliable: bool) -> Heard {
        self.send(messages_each, reliable);
        let heard = self.poll();
        self.acknowledge();
        heard
    }
}
