//! Receivers and modules.

use netcore::service::{Module, ModuleContext, ProtocolError, SendError};
use netcore::transport::MemoryNetwork;
use netcore::{
    Context, Event, Instant, Message, Network, NetworkService, Party, Protocol, Receiver, Seed,
    Side,
};

use crate::rig::*;

type Diary = Vec<String>;

/// A host whose game state is a list of what happened.
struct Host {
    service: NetworkService<Diary>,
    now: Instant,
}

impl Host {
    fn new() -> Self {
        Self { service: NetworkService::new(protocol(), Seed::insecure(0)), now: Instant::ZERO }
    }

    fn start(&mut self) -> Diary {
        self.service
            .start_host(MemoryNetwork::new().server(), Default::default(), Default::default())
            .unwrap();
        self.run()
    }

    fn run(&mut self) -> Diary {
        let mut diary = Diary::new();
        for _ in 0..10 {
            self.service.flush(self.now);
            self.now += ms(10);
            self.service.receive(self.now);
            while let Some(event) = self.service.poll(&mut diary) {
                if let Event::Message(message) = event {
                    diary.push(format!("pulled {}", message.id()));
                }
            }
        }
        diary
    }
}

struct Doubler {
    calls: u32,
}

impl Receiver<Note, Diary> for Doubler {
    fn receive(&mut self, diary: &mut Diary, Note(number): Note, context: &mut Context<'_>) {
        self.calls += 1;
        diary.push(format!("call {}: {number} from {}", self.calls, context.sender()));
        context.reply(&Note(number * 2)).unwrap();
    }
}

#[test]
fn receivers_are_per_side_learn_the_sender_and_can_reply() {
    let mut host = Host::new();
    host.service.register(Side::Server, Doubler { calls: 0 }).unwrap();
    let show = |diary: &mut Diary, Note(number): Note, context: &mut Context<'_>| {
        diary.push(format!("{number} from {}", context.sender()));
    };
    host.service.register_fn::<Note>(Side::Client, show).unwrap();
    host.start();
    host.service.send_to_server(&Note(21)).unwrap();
    assert_eq!(host.run(), ["call 1: 21 from client 1", "42 from the server"]);
}

#[test]
fn a_receiver_can_send_on_what_it_borrows_from_the_receive_buffer() {
    let mut rig = Rig::connected(perfect()).joined(perfect());
    let relay = |(): &mut (), blob: Blob<'_>, context: &mut Context<'_>| {
        let sender = context.sender().client().unwrap();
        context.broadcast_except(sender, &blob).unwrap();
    };
    rig.server.register_fn::<Blob>(Side::Server, relay).unwrap();
    rig.clients[0].send_to_server(&Blob(b"hello")).unwrap();
    rig.run(ms(50));
    assert_eq!((rig.clients[0].blobs(), rig.clients[1].blobs()), (vec![], vec![&b"hello"[..]]));
}

#[test]
fn receivers_run_in_order_and_without_any_the_message_is_pulled() {
    let mut host = Host::new();
    let ids = ["first", "second"].map(|name| {
        let note =
            move |diary: &mut Diary, _: Note, _: &mut Context<'_>| diary.push(name.to_owned());
        host.service.register_fn::<Note>(Side::Client, note).unwrap()
    });
    host.start();
    for (removed, expected) in
        [(None, &["first", "second"][..]), (Some(0), &["second"]), (Some(1), &["pulled id 1"])]
    {
        assert!(removed.is_none_or(|index| host.service.unregister(ids[index])));
        host.service.broadcast_to_clients(&Note(0)).unwrap();
        assert_eq!(host.run(), expected);
    }
    assert!(!host.service.unregister(ids[0]));
}

#[test]
fn a_type_must_be_in_the_protocol_and_go_its_own_way() {
    #[derive(Message)]
    #[message(id = 1)]
    struct Stranger(u8);

    let mut rig = Rig::connected(perfect());
    assert_eq!(rig.clients[0].send_to_server(&Order(1)), Err(SendError::WrongDirection("Order")));
    assert_eq!(
        rig.clients[0].send_to_server(&Stranger(1)),
        Err(SendError::NotInProtocol("Stranger"))
    );
    assert_eq!(rig.clients[0].broadcast_to_clients(&Note(1)), Err(SendError::NoServer));
    assert_eq!(rig.server.send_to_server(&Note(1)), Err(SendError::NotConnected(Party::Server)));
    let wrong_side = rig.server.register_fn::<Order>(Side::Server, |_, _, _| {});
    assert_eq!(wrong_side, Err(ProtocolError::WrongDirection("Order")));
    let unknown = rig.server.register_fn::<Stranger>(Side::Server, |_, _, _| {});
    assert_eq!(unknown, Err(ProtocolError::NotInProtocol("Stranger")));
}

#[test]
fn a_receiver_may_stop_the_service_and_still_read_about_the_departed_sender() {
    let mut host = Host::new();
    let quit = |diary: &mut Diary, _: Note, context: &mut Context<'_>| {
        context.abort();
        let info = context.client_info(context.sender().client().unwrap()).unwrap();
        diary.push(info.transport.to_owned());
    };
    host.service.register_fn::<Note>(Side::Server, quit).unwrap();
    host.start();
    host.service.send_to_server(&Note(1)).unwrap();
    host.service.send_to_server(&Note(2)).unwrap();
    assert_eq!(host.run(), ["local", "local"]);
    assert_eq!(host.service.client_info(netcore::ClientId::new(1)), None);
}

#[derive(Message)]
#[message(id = 40, to_client)]
struct Greeting;

struct Greeter(&'static str);

impl Module<Diary> for Greeter {
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        protocol.add::<Greeting>().map(drop)
    }

    fn start_server(&mut self, diary: &mut Diary, _: &mut ModuleContext<'_, Diary>) {
        diary.push(format!("{} serves", self.0));
    }

    fn stop_server(&mut self, diary: &mut Diary) {
        diary.push(format!("{} closes", self.0));
    }

    fn start_client(&mut self, _: &mut Diary, context: &mut ModuleContext<'_, Diary>) {
        let name = self.0;
        context
            .register_fn::<Greeting>(move |diary, _, _| diary.push(format!("{name} is greeted")))
            .unwrap();
    }

    fn stop_client(&mut self, diary: &mut Diary) {
        diary.push(format!("{} leaves", self.0));
    }

    fn event(&mut self, _: &mut Diary, event: &Event<'_>, network: &mut Network) {
        if let (Event::ClientConnected(client), "a") = (event, self.0) {
            network.send_to_client(*client, &Greeting).unwrap();
        }
    }
}

#[test]
fn modules_start_and_stop_with_their_side_and_leave_no_receiver_behind() {
    let mut host = Host::new();
    host.service.add_module(Greeter("a")).unwrap();
    host.service.add_module(Greeter("b")).unwrap();
    for _ in 0..2 {
        assert_eq!(host.start(), ["a serves", "b serves", "a is greeted", "b is greeted"]);
        assert_eq!(host.service.add_module(Greeter("c")), Err(ProtocolError::Running));
        host.service.stop("");
        assert_eq!(host.run(), ["b leaves", "a leaves", "b closes", "a closes"]);
    }
}
