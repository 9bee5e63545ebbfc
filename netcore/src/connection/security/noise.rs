//! Sets `snow` up with our pattern and the caller's randomness.

use snow::params::{CipherChoice, DHChoice, HashChoice};
use snow::resolvers::{CryptoResolver, DefaultResolver};
use snow::types::{Cipher, Dh, Hash, Random};
use snow::{Builder, HandshakeState};

use super::{Entropy, Seed, ServerKey};

/// NX: the server proves a key that the client may or may not know; a ticket names the client.
const PATTERN: &str = "Noise_NX_25519_ChaChaPoly_BLAKE2s";
const SUPPORTED: &str = "snow is built with the primitives of this pattern";

pub(crate) fn initiator(entropy: &mut Entropy, prologue: &[u8]) -> HandshakeState {
    builder(entropy, prologue).build_initiator().expect(SUPPORTED)
}

pub(crate) fn responder(entropy: &mut Entropy, prologue: &[u8], key: &ServerKey) -> HandshakeState {
    let secret = key.to_bytes();
    let builder = builder(entropy, prologue).local_private_key(&secret);
    builder.and_then(Builder::build_responder).expect(SUPPORTED)
}

pub(super) fn public_key(secret: &[u8; 32]) -> [u8; 32] {
    let mut curve = DefaultResolver.resolve_dh(&DHChoice::Curve25519).expect(SUPPORTED);
    curve.set(secret);
    curve.pubkey().try_into().expect("an X25519 key has 32 bytes")
}

fn builder<'a>(entropy: &mut Entropy, prologue: &'a [u8]) -> Builder<'a> {
    let resolver = Box::new(SeededResolver { seed: entropy.array() });
    let builder = Builder::with_resolver(PATTERN.parse().expect(SUPPORTED), resolver);
    builder.prologue(prologue).expect("the prologue is set once")
}

/// Serves one handshake, which asks for one random source.
struct SeededResolver {
    seed: [u8; 32],
}

impl CryptoResolver for SeededResolver {
    fn resolve_rng(&self) -> Option<Box<dyn Random>> {
        Some(Box::new(Entropy::new(Seed::from_bytes(self.seed))))
    }

    fn resolve_dh(&self, choice: &DHChoice) -> Option<Box<dyn Dh>> {
        DefaultResolver.resolve_dh(choice)
    }

    fn resolve_hash(&self, choice: &HashChoice) -> Option<Box<dyn Hash>> {
        DefaultResolver.resolve_hash(choice)
    }

    fn resolve_cipher(&self, choice: &CipherChoice) -> Option<Box<dyn Cipher>> {
        #[cfg(target_os = "linux")]
        let resolver = snow::resolvers::RingResolver;
        #[cfg(not(target_os = "linux"))]
        let resolver = DefaultResolver;
        resolver.resolve_cipher(choice)
    }
}

impl Random for Entropy {
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), snow::Error> {
        self.fill(bytes);
        Ok(())
    }
}
