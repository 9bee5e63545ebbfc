use netcore::Message;

#[derive(Message)]
struct NoId;

#[derive(Message)]
#[message(id = 32768)]
struct IdTooHigh;

#[derive(Message)]
#[message(id = 1, delivery = reliable)]
struct UnknownDelivery;

#[derive(Message)]
#[message(id = 1, lane = 16)]
struct LibraryLane;

#[derive(Message)]
#[message(id = 1, to_server, to_client)]
struct TwoDirections;

#[derive(Message)]
#[message(id = 1, channel = 2)]
struct UnknownKey;

#[derive(Message)]
#[message(id = 1)]
struct Generic<T>(T);

#[derive(Message)]
#[message(id = 1)]
struct TwoLifetimes<'a, 'b>(&'a str, &'b str);

fn main() {}
