//! The `Encode` and `Decode` impls of a struct or enum.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    Attribute, Data, DeriveInput, Error, Generics, Ident, Lifetime, Result, TypeParamBound,
    parse_quote,
};

use crate::field::Field;

/// One variant of an enum. A struct is treated as an enum of one, whose tag takes no bits.
struct Variant<'a> {
    name: Option<&'a Ident>,
    fields: Vec<Field<'a>>,
}

impl Variant<'_> {
    /// The variant with `value` for each field: a pattern or an expression.
    fn with_fields(&self, value: impl Fn(&Field<'_>) -> TokenStream) -> TokenStream {
        let name = self.name.iter();
        let members = self.fields.iter().map(|field| &field.member);
        let values = self.fields.iter().map(value);
        quote!(Self #(::#name)* { #(#members: #values),* })
    }

    fn layout(&self) -> TokenStream {
        let name = self.name.map_or_else(String::new, |name| name.unraw().to_string());
        let fields = self.fields.iter().map(Field::layout);
        quote!(::netcore::wire::Layout::named(#name) #(#fields)*)
    }
}

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    if let Some(second) = input.generics.lifetimes().nth(1) {
        let reason = "only one lifetime is allowed: that of the receive buffer";
        return Err(Error::new_spanned(second, reason));
    }
    let variants = variants(input)?;
    let tag_bits = variants.len().next_power_of_two().ilog2();
    let constants = variants.iter().flat_map(|variant| &variant.fields).map(Field::constant);
    let encode = encode_impl(input, &variants, tag_bits);
    let decode = decode_impl(input, &variants, tag_bits);
    Ok(quote! {
        #[allow(clippy::unnecessary_cast)]
        const _: () = {
            #(#constants)*
            #encode
            #decode
        };
    })
}

fn variants(input: &DeriveInput) -> Result<Vec<Variant<'_>>> {
    refuse_wire_attribute(&input.attrs)?;
    let refuse = |reason| Err(Error::new(input.ident.span(), reason));
    match &input.data {
        Data::Struct(data) => {
            Ok(vec![Variant { name: None, fields: Field::parse_all(&data.fields, 0)? }])
        }
        Data::Enum(data) if data.variants.is_empty() => {
            refuse("an enum with no variants has no value to send")
        }
        Data::Enum(data) => (data.variants.iter().enumerate())
            .map(|(index, variant)| {
                refuse_wire_attribute(&variant.attrs)?;
                let fields = Field::parse_all(&variant.fields, index)?;
                Ok(Variant { name: Some(&variant.ident), fields })
            })
            .collect(),
        Data::Union(_) => refuse("a union cannot be sent; use an enum"),
    }
}

fn refuse_wire_attribute(attributes: &[Attribute]) -> Result<()> {
    match attributes.iter().find(|attribute| attribute.path().is_ident("wire")) {
        Some(attribute) => Err(Error::new_spanned(attribute, "`#[wire(..)]` belongs on a field")),
        None => Ok(()),
    }
}

fn encode_impl(input: &DeriveInput, variants: &[Variant<'_>], tag_bits: u32) -> TokenStream {
    let name = &input.ident;
    let generics = bounded(&input.generics, &parse_quote!(::netcore::wire::Encode));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let writer = format_ident!("__writer");
    let layouts = variants.iter().map(Variant::layout);
    let arms = variants.iter().zip(0u64..).map(|(variant, tag)| {
        let pattern = variant.with_fields(|Field { binding, .. }| quote!(#binding));
        let tag = (tag_bits > 0).then(|| quote!(#writer.write_bits(#tag, #tag_bits)?;));
        let fields = variant.fields.iter().map(|field| field.encode(&writer));
        quote!(#pattern => { #tag #(#fields)* })
    });
    quote! {
        #[automatically_derived]
        impl #impl_generics ::netcore::wire::Encode for #name #type_generics #where_clause {
            const LAYOUT: ::netcore::wire::Layout =
                ::netcore::wire::Layout::named("variants") #(.with(#layouts))*;

            #[inline]
            fn encode(
                &self,
                #writer: &mut ::netcore::wire::BitWriter<'_>,
            ) -> ::core::result::Result<(), ::netcore::wire::EncodeError> {
                match self { #(#arms)* }
                ::core::result::Result::Ok(())
            }
        }
    }
}

fn decode_impl(input: &DeriveInput, variants: &[Variant<'_>], tag_bits: u32) -> TokenStream {
    let name = &input.ident;
    let own_lifetime = input.generics.lifetimes().next().map(|own| own.lifetime.clone());
    let lifetime =
        own_lifetime.clone().unwrap_or_else(|| Lifetime::new("'__buffer", Span::call_site()));
    let mut generics = bounded(&input.generics, &parse_quote!(::netcore::wire::Encode));
    generics = bounded(&generics, &parse_quote!(::netcore::wire::Decode<#lifetime>));
    if own_lifetime.is_none() {
        generics.params.insert(0, parse_quote!(#lifetime));
    }
    let (impl_generics, _, where_clause) = generics.split_for_impl();
    let (_, type_generics, _) = input.generics.split_for_impl();

    let reader = format_ident!("__reader");
    let mut values = variants
        .iter()
        .map(|variant| variant.with_fields(|field| field.decode(&reader, &lifetime)));
    let value = if tag_bits == 0 {
        values.next()
    } else {
        let tags = 0..variants.len() as u64;
        let what = format!("{} variant", name.unraw());
        Some(quote! {
            match #reader.read_bits(#tag_bits)? {
                #(#tags => #values,)*
                _ => return ::core::result::Result::Err(::netcore::wire::DecodeError::Invalid(#what)),
            }
        })
    };
    quote! {
        #[automatically_derived]
        impl #impl_generics ::netcore::wire::Decode<#lifetime> for #name #type_generics #where_clause {
            #[inline]
            fn decode(
                #reader: &mut ::netcore::wire::BitReader<#lifetime>,
            ) -> ::core::result::Result<Self, ::netcore::wire::DecodeError> {
                ::core::result::Result::Ok(#value)
            }
        }
    }
}

fn bounded(generics: &Generics, bound: &TypeParamBound) -> Generics {
    let mut generics = generics.clone();
    for parameter in generics.type_params_mut() {
        parameter.bounds.push(bound.clone());
    }
    generics
}
