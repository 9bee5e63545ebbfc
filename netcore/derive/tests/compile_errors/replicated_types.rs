use netcore::replication::Replicated;

#[derive(Replicated)]
#[replicated(id = 1)]
struct Foreign(std::time::Duration);

fn main() {}
