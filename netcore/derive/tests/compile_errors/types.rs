use netcore::Wire;

struct Texture;

#[derive(Wire)]
struct NoFormat {
    texture: Texture,
}

#[derive(Wire)]
struct Mismatch {
    #[wire(varint)]
    speed: f32,
}

fn main() {}

// The compiler shortens a path only if no other crate uses its name. These keep the paths long,
// whatever netcore depends on.
struct Encode;
struct Decode;
struct Codec;
struct Varint;
