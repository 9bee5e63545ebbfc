//! The `#[message(..)]` attribute, and the `Message` impl.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{DeriveInput, Error, GenericParam, Ident, LitInt, Result};

use crate::{key_of, set_once, wire};

const MAX_ID: u16 = 32767;
const MAX_GAME_LANE: u8 = 15;
const MAX_LIBRARY_LANE: u8 = 30;

#[derive(Default)]
struct Options {
    id: Option<Id>,
    delivery: Option<TokenStream>,
    lane: Option<LitInt>,
    direction: Option<TokenStream>,
    optional: Option<()>,
}

#[derive(Clone, Copy)]
pub(crate) enum Id {
    Game(u16),
    Library(u16),
}

impl Options {
    fn parse_key(&mut self, meta: &ParseNestedMeta<'_>) -> Result<()> {
        match key_of(meta).as_str() {
            "id" => set_once(&mut self.id, Id::Game(parse_id(meta)?), meta, "the id"),
            "library_id" => set_once(&mut self.id, Id::Library(parse_id(meta)?), meta, "the id"),
            "delivery" => set_once(&mut self.delivery, parse_delivery(meta)?, meta, "`delivery`"),
            "lane" => set_once(&mut self.lane, meta.value()?.parse()?, meta, "`lane`"),
            "to_server" => set_once(&mut self.direction, quote!(ToServer), meta, "the direction"),
            "to_client" => set_once(&mut self.direction, quote!(ToClient), meta, "the direction"),
            "optional" => set_once(&mut self.optional, (), meta, "`optional`"),
            _ => Err(meta.error(
                "expected `id`, `delivery`, `lane`, `to_server`, `to_client` or `optional`",
            )),
        }
    }

    fn lane(&self, max_lane: u8) -> Result<u8> {
        let Some(literal) = &self.lane else { return Ok(0) };
        let lane = literal.base10_parse().ok().filter(|&lane| lane <= max_lane);
        lane.ok_or_else(|| Error::new(literal.span(), format!("a lane is from 0 to {max_lane}")))
    }
}

pub(crate) fn parse_id(meta: &ParseNestedMeta<'_>) -> Result<u16> {
    let literal: LitInt = meta.value()?.parse()?;
    let id = literal.base10_parse().ok().filter(|&id| id <= MAX_ID);
    id.ok_or_else(|| Error::new(literal.span(), format!("an id is from 0 to {MAX_ID}")))
}

fn parse_delivery(meta: &ParseNestedMeta<'_>) -> Result<TokenStream> {
    let mode: Ident = meta.value()?.parse()?;
    match mode.to_string().as_str() {
        "reliable_ordered" => Ok(quote!(ReliableOrdered)),
        "reliable_unordered" => Ok(quote!(ReliableUnordered)),
        "sequenced" => Ok(quote!(Sequenced)),
        "unreliable" => Ok(quote!(Unreliable)),
        _ => Err(Error::new(
            mode.span(),
            "expected `reliable_ordered`, `reliable_unordered`, `sequenced` or `unreliable`",
        )),
    }
}

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let is_lifetime = |parameter: &&GenericParam| matches!(parameter, GenericParam::Lifetime(_));
    if let Some(parameter) = input.generics.params.iter().find(|parameter| !is_lifetime(parameter))
    {
        let reason = "a message cannot be generic, because its id stands for one wire format";
        return Err(Error::new_spanned(parameter, reason));
    }

    let mut options = Options::default();
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("message")) {
        attribute.parse_nested_meta(|meta| options.parse_key(&meta))?;
    }
    let (id, lane) = match options.id {
        Some(Id::Game(number)) => (quote!(game(#number)), options.lane(MAX_GAME_LANE)?),
        Some(Id::Library(number)) => (quote!(library(#number)), options.lane(MAX_LIBRARY_LANE)?),
        None => return Err(Error::new(name.span(), "a message needs `#[message(id = N)]`")),
    };
    let delivery = options.delivery.unwrap_or_else(|| quote!(ReliableOrdered));
    let direction = options.direction.unwrap_or_else(|| quote!(Both));
    let optional = options.optional.is_some();

    let codec = wire::expand(input)?;
    let printed_name = name.unraw().to_string();
    let (impl_generics, type_generics, where_clause) = input.generics.split_for_impl();
    let view = match input.generics.lifetimes().next() {
        Some(_) => quote!(#name<'__view>),
        None => name.to_token_stream(),
    };
    Ok(quote! {
        #codec

        #[automatically_derived]
        impl #impl_generics ::netcore::Message for #name #type_generics #where_clause {
            const ID: ::netcore::MessageId = ::netcore::MessageId::#id;
            const NAME: &'static str = #printed_name;
            const CHANNEL: ::netcore::Channel =
                ::netcore::Channel::new(::netcore::Delivery::#delivery, #lane);
            const DIRECTION: ::netcore::Direction = ::netcore::Direction::#direction;
            const OPTIONAL: bool = #optional;
            type View<'__view> = #view;
        }
    })
}
