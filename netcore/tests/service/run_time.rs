//! Message types that are described at run time, against a peer that derived them.

use netcore::service::{MessageType, SendError};
use netcore::wire::format::{Format, IntegerCodec, IntegerType};
use netcore::{Channel, Direction, DisconnectReason, Message, MessageId, Party, Protocol};

use crate::rig::{Blob, Rig, Seen, ms};

fn one_number(id: u16, name: &'static str, integer: IntegerType) -> MessageType {
    let field = (String::new(), Format::Integer(integer, IntegerCodec::Plain));
    MessageType::new(MessageId::game(id), name, Format::Struct(vec![field]).layout())
}

fn dial(rig: &mut Rig, note: MessageType) -> (usize, MessageType) {
    let mut order = one_number(3, "Order", IntegerType::U32);
    order.direction = Direction::ToClient;
    let mut protocol = Protocol::new();
    protocol.add_type(note).unwrap().add_type(order).unwrap().add::<Blob>().unwrap();
    (rig.dial_over(rig.network.client(), protocol, Default::default()), order)
}

#[test]
fn a_described_type_talks_to_a_derived_one() {
    let mut rig = Rig::serving(Default::default());
    let note = one_number(1, "Note", IntegerType::U32);
    let (index, order) = dial(&mut rig, note);
    let id = rig.outcome(index).unwrap();

    let client = &mut rig.clients[index];
    assert_eq!(client.shares_type(&note, Party::Server), Some(true));
    client.send_to_server(&note.with_bytes(&[7, 1, 0, 0])).unwrap();
    let refusal = client.send_to_server(&order.with_bytes(&[0; 4]));
    assert_eq!(refusal, Err(SendError::WrongDirection("Order")));
    let stranger = MessageType::new(Blob::ID, "Stranger", note.layout);
    let refusal =
        client.send_on(Channel::UNRELIABLE, Party::Server.into(), &stranger.with_bytes(&[]));
    assert_eq!(refusal, Err(SendError::NotInProtocol("Stranger")));

    rig.run(ms(100));
    assert_eq!(rig.server.log.last(), Some(&Seen::Note(id.into(), 263)));
}

#[test]
fn one_that_is_described_differently_cannot_connect() {
    let mut rig = Rig::serving(Default::default());
    let (index, _) = dial(&mut rig, one_number(1, "Note", IntegerType::I32));
    let reason: DisconnectReason = rig.outcome(index).unwrap_err();
    assert!(reason.to_string().contains("`Note` (id 1) is defined differently"), "{reason}");
}
