//! Derive macros for netcore; use them through that crate.

mod field;
mod message;
mod record;
mod replicated;
mod wire;

use proc_macro::TokenStream;
use syn::DeriveInput;

/// Makes a struct or enum a message: all that [`Wire`] does, plus an id and a way to travel.
///
/// | in `#[message(..)]` | meaning |
/// | --- | --- |
/// | `id = N` | Required: the type's number on the wire, up to 32767. Under 64 it takes one byte. |
/// | `delivery = ..` | `reliable_ordered` (the default), `reliable_unordered`, `sequenced` or `unreliable`. |
/// | `lane = N` | The channel's lane, from 0 (the default) to 15. |
/// | `to_server`, `to_client` | The only way that it may travel. Without either, both. |
/// | `optional` | A peer that lacks the message may still connect. |
///
/// The library's own messages have `library_id = N` in place of `id`, and may use the higher lanes.
///
/// The type may have one lifetime parameter, for fields that borrow from the receive buffer.
#[proc_macro_derive(Message, attributes(message, wire))]
pub fn derive_message(input: TokenStream) -> TokenStream {
    derive(input, message::expand)
}

/// Gives a struct or enum a wire format, so that it can be a field of a message.
///
/// | in `#[wire(..)]` on a field | for | meaning |
/// | --- | --- | --- |
/// | `varint` | integers | 8 bits for each 7 that the value needs. |
/// | `bits = N` | integers | `N` bits. A value that does not fit is an error. |
/// | `min = A, max = B` | integers | The bits that the range needs. A value outside is an error. |
/// | `min = A, max = B` | floats | Exact, and clamped. |
/// | `min = A, max = B, precision = P` | floats | Clamped, and rounded to a multiple of `P`. |
/// | `max_len = N` | strings, lists | At most `N` bytes or items, in place of 4,096. More is an error. |
/// | `skip` | any `Default` type | Not sent; the receiver gets the default. |
/// | `with = path` | any type | Uses `path::LAYOUT`, `path::encode(&value, writer)` and `path::decode(reader)`. |
///
/// All but the last two reach through `Option` and arrays. Beside `max_len`, an attribute for
/// numbers applies to the items of a `Vec`.
#[proc_macro_derive(Wire, attributes(wire))]
pub fn derive_wire(input: TokenStream) -> TokenStream {
    derive(input, wire::expand)
}

/// Lets a struct travel in `Records`. Every field must be a `Record`, without attributes.
///
/// The struct also derives `Clone`, `Copy`, and [`Wire`] or [`Message`]. One that is `#[repr(C)]`,
/// at most 32 bytes long and without padding between its fields moves as a single vector on x86-64.
#[proc_macro_derive(Record)]
pub fn derive_record(input: TokenStream) -> TokenStream {
    derive(input, record::expand)
}

/// Lets a struct, or an enum without fields, be replicated. With an `id` it is a component, and
/// without one it can be a field of a component.
///
/// | in `#[replicated(..)]` on the type | meaning |
/// | --- | --- |
/// | `id = N` | The component's number on the wire, up to 32767. |
/// | `interpolated`, `predicted`, `owner_authoritative`, `input` | Its `Strategy`. Without any, authoritative. |
/// | `optional` | A peer that lacks the component may still connect. |
///
/// | on a field | for | meaning |
/// | --- | --- | --- |
/// | `min = A, max = B` | integers | The bits that the range needs. A value outside is an error. |
/// | `min = A, max = B, precision = P` | floats | Clamped, and rounded to a multiple of `P`. |
/// | `max_bytes = N` | strings, lists | At most `N` bytes, in place of 1,024. More is an error. |
/// | `stepped` | floats, angles, rotations | Never interpolated. |
/// | `owner_only`, `others_only`, `predictors_only` | any | Its `Audience`. |
/// | `tolerance = T` | numbers, angles, rotations | A prediction this near to the server's value causes no rollback. |
/// | `press` | a `bool` in an input | An event, which is applied exactly once. |
/// | `skip` | any `Default` type | Not sent; a client gets the default. |
/// | `encoded` | any `Wire` and `Default` type | One field, in the type's wire format. |
/// | `with = path` | any type, from any crate | Uses `path::describe`, `path::write` and `path::read`, which are as in `Field`. |
///
/// Options reach through arrays and nested types.
#[proc_macro_derive(Replicated, attributes(replicated))]
pub fn derive_replicated(input: TokenStream) -> TokenStream {
    derive(input, replicated::expand)
}

fn derive(
    input: TokenStream,
    expand: fn(&DeriveInput) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let expanded = syn::parse(input).and_then(|input| expand(&input));
    expanded.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Stores an attribute's value, unless an earlier key has already set it.
fn set_once<T>(
    slot: &mut Option<T>,
    value: T,
    meta: &syn::meta::ParseNestedMeta<'_>,
    what: &str,
) -> syn::Result<()> {
    match slot.replace(value) {
        Some(_) => Err(meta.error(format!("{what} is given twice"))),
        None => Ok(()),
    }
}

/// The key of `meta`, or nothing if it is a longer path.
fn key_of(meta: &syn::meta::ParseNestedMeta<'_>) -> String {
    meta.path.get_ident().map(ToString::to_string).unwrap_or_default()
}
