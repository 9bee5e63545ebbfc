//! The gateway, which shows every client the whole city.

use netcore::mesh::{Gateway, MeshConfig, MeshEvent, NodeSetup, NodeState};
use netcore::{NetworkService, Seed, ServerConfig};
use netcore_udp::UdpServer;

use super::node::{Bulletin, LOOPBACK, Node};
use crate::Result;
use crate::cli::MAX_CLIENTS;
use crate::clock::Clock;

pub(super) struct GatewayNode {
    gateway: Gateway,
    service: NetworkService<Gateway>,
    /// Until it has been told.
    address: Option<String>,
}

impl GatewayNode {
    pub(super) fn new(config: MeshConfig, setup: NodeSetup) -> Result<Self> {
        let mut service = NetworkService::new(config.protocol.clone(), Seed::from_system()?);
        let gateway = Gateway::new(config, setup)?;
        service.add_module(gateway.module(|gateway: &mut Gateway| gateway))?;
        let (socket, mut server) = (UdpServer::bind(LOOPBACK)?, ServerConfig::default());
        let address = Some(socket.local_addr().to_string());
        server.max_clients = MAX_CLIENTS as usize;
        service.start_server(socket, server)?;
        Ok(Self { gateway, service, address })
    }
}

impl Node for GatewayNode {
    fn frame(&mut self, clock: Clock, tell: &mut dyn FnMut(Bulletin) -> Result) -> Result {
        let Self { gateway, service, address } = self;
        let now = clock.now();
        gateway.receive(now);
        service.receive(now);
        while service.poll(gateway).is_some() {}
        while gateway.next_tick(service).is_some() {
            while let Some(event) = gateway.poll() {
                if let MeshEvent::Lost { owner: Some(client), .. } = event {
                    // It fails only for a client that has left.
                    gateway.greet(client).ok();
                }
            }
            gateway.send(service);
        }
        let now = clock.now();
        gateway.flush(now);
        service.flush(now);
        address.take_if(|_| gateway.is_whole()).map_or(Ok(()), |own| tell(Bulletin::Listening(own)))
    }

    fn state(&self) -> NodeState {
        self.gateway.state()
    }
}
