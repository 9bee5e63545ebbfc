//! The `#[wire(..)]` attribute, and the code for one field.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Error, Expr, Ident, Lifetime, Member, Path, Result, Type};

use crate::{key_of, set_once};

pub(crate) struct Field<'a> {
    pub(crate) member: Member,
    /// What a pattern calls the field. It is unique in the type, and so is the codec's constant.
    pub(crate) binding: Ident,
    ty: &'a Type,
    format: Format,
}

enum Format {
    /// The type's own `Encode` and `Decode`.
    Own,
    Skip,
    With(Path),
    Codec {
        constant: Ident,
        codec: Codec,
    },
}

/// A value that implements `netcore::wire::Codec`.
struct Codec {
    ty: TokenStream,
    value: TokenStream,
    /// A `ListOf`, whose layout is that of its two parts.
    is_list: bool,
}

#[derive(Default)]
struct Options {
    varint: Option<()>,
    bits: Option<Expr>,
    min: Option<Expr>,
    max: Option<Expr>,
    precision: Option<Expr>,
    max_len: Option<Expr>,
    skip: Option<()>,
    with: Option<Path>,
}

impl Options {
    fn parse_key(&mut self, meta: &ParseNestedMeta<'_>) -> Result<()> {
        let key = key_of(meta);
        let what = format!("`{key}`");
        let slot = match key.as_str() {
            "varint" => return set_once(&mut self.varint, (), meta, &what),
            "skip" => return set_once(&mut self.skip, (), meta, &what),
            "with" => return set_once(&mut self.with, meta.value()?.parse()?, meta, &what),
            "bits" => &mut self.bits,
            "min" => &mut self.min,
            "max" => &mut self.max,
            "precision" => &mut self.precision,
            "max_len" => &mut self.max_len,
            _ => {
                return Err(meta.error(
                    "expected `varint`, `bits`, `min`, `max`, `precision`, `max_len`, `skip` or `with`",
                ));
            }
        };
        set_once(slot, meta.value()?.parse()?, meta, &what)
    }

    fn into_format(self, constant: Ident, span: Span) -> Result<Format> {
        let limit = self.max_len.as_ref().map(|limit| quote!(::netcore::wire::MaxLen(#limit)));
        let codec = match (limit, self.number_codec(span)?) {
            (Some(limit), Some(Codec { ty, value, .. })) => Some(Codec {
                ty: quote_spanned!(span=> ::netcore::wire::ListOf<#ty>),
                value: quote!(::netcore::wire::ListOf(#limit, #value)),
                is_list: true,
            }),
            (Some(value), None) => Some(Codec {
                ty: quote_spanned!(span=> ::netcore::wire::MaxLen),
                value,
                is_list: false,
            }),
            (None, number) => number,
        };
        match (codec, self.skip, self.with) {
            (None, None, None) => Ok(Format::Own),
            (Some(codec), None, None) => Ok(Format::Codec { constant, codec }),
            (None, Some(()), None) => Ok(Format::Skip),
            (None, None, Some(path)) => Ok(Format::With(path)),
            _ => Err(Error::new(span, "`skip` and `with` cannot be combined with anything else")),
        }
    }

    fn number_codec(&self, span: Span) -> Result<Option<Codec>> {
        // Bad parameters stop the build, with the reason that the constructor gives.
        let checked = |name: TokenStream, arguments: TokenStream| Codec {
            ty: quote_spanned!(span=> ::netcore::wire::#name),
            is_list: false,
            value: quote_spanned! {span=>
                match ::netcore::wire::#name::new(#arguments) {
                    ::core::result::Result::Ok(codec) => codec,
                    ::core::result::Result::Err(error) => ::core::panic!("{}", error.reason()),
                }
            },
        };
        let range = match (&self.min, &self.max, &self.precision) {
            (None, None, None) => None,
            (Some(min), Some(max), None) => {
                let (min, max) = (as_f64(min), as_f64(max));
                Some(checked(quote!(Bounded), quote!(#min, #max)))
            }
            (Some(min), Some(max), Some(precision)) => {
                let arguments = [min, max, precision].map(as_f64);
                Some(checked(quote!(Quantizer), quote!(#(#arguments),*)))
            }
            _ => return Err(Error::new(span, "a range needs both `min` and `max`")),
        };
        match (self.varint, &self.bits, range) {
            (None, None, range) => Ok(range),
            (Some(()), None, None) => {
                let varint = quote_spanned!(span=> ::netcore::wire::Varint);
                Ok(Some(Codec { ty: varint.clone(), value: varint, is_list: false }))
            }
            (None, Some(bits), None) => Ok(Some(checked(quote!(Bits), quote!(#bits)))),
            _ => Err(Error::new(span, "choose one of `varint`, `bits` and a range")),
        }
    }
}

/// Casts a bound. An integer literal becomes a float first, or it would have to fit in an `i32`.
pub(crate) fn as_f64(number: &Expr) -> TokenStream {
    match number {
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(integer), .. }) => {
            let digits = format!("{}f64", integer.base10_digits());
            let float = syn::LitFloat::new(&digits, integer.span());
            quote!(#float)
        }
        Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => {
            let magnitude = as_f64(expr);
            quote!(-#magnitude)
        }
        _ => quote!((#number) as f64),
    }
}

impl<'a> Field<'a> {
    pub(crate) fn parse_all(fields: &'a syn::Fields, variant_index: usize) -> Result<Vec<Self>> {
        let parse = |(index, (field, member)): (usize, (&'a syn::Field, Member))| {
            let mut options = Options::default();
            let mut span = field.span();
            for attribute in
                field.attrs.iter().filter(|attribute| attribute.path().is_ident("wire"))
            {
                attribute.parse_nested_meta(|meta| options.parse_key(&meta))?;
                span = attribute.path().span();
            }
            let constant = format_ident!("__CODEC_{variant_index}_{index}");
            let binding = format_ident!("__field_{variant_index}_{index}");
            Ok(Self {
                member,
                binding,
                ty: &field.ty,
                format: options.into_format(constant, span)?,
            })
        };
        fields.iter().zip(fields.members()).enumerate().map(parse).collect()
    }

    /// Defines the field's codec as an item, which even `cargo check` evaluates.
    pub(crate) fn constant(&self) -> TokenStream {
        match &self.format {
            Format::Codec { constant, codec: Codec { ty, value, .. } } => {
                quote!(const #constant: #ty = #value;)
            }
            _ => TokenStream::new(),
        }
    }

    /// The calls that add this field to a `Layout`.
    pub(crate) fn layout(&self) -> TokenStream {
        let ty = self.ty;
        let own = quote_spanned!(ty.span()=> <#ty as ::netcore::wire::Encode>::LAYOUT);
        let format = match &self.format {
            Format::Skip => return TokenStream::new(),
            Format::Own => own,
            Format::With(path) => quote!(#path::LAYOUT),
            Format::Codec { constant, codec: Codec { is_list: false, .. } } => {
                quote!(#own.with(#constant.layout()))
            }
            Format::Codec { constant, .. } => {
                quote!(#own.with(#constant.0.layout()).with(#constant.1.layout()))
            }
        };
        let name = match &self.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(_) => String::new(),
        };
        quote!(.with_name(#name).with(#format))
    }

    /// A statement that writes the bound field to `writer`.
    pub(crate) fn encode(&self, writer: &Ident) -> TokenStream {
        let (ty, binding) = (self.ty, &self.binding);
        match &self.format {
            Format::Skip => TokenStream::new(),
            Format::Own => quote_spanned! {ty.span()=>
                <#ty as ::netcore::wire::Encode>::encode(#binding, #writer)?;
            },
            Format::With(path) => quote_spanned!(path.span()=> #path::encode(#binding, #writer)?;),
            Format::Codec { constant, codec: Codec { ty: codec, .. } } => {
                quote_spanned! {ty.span()=>
                    <#codec as ::netcore::wire::Codec<'_, #ty>>::write(&#constant, #binding, #writer)?;
                }
            }
        }
    }

    /// An expression that reads the field from `reader`.
    pub(crate) fn decode(&self, reader: &Ident, lifetime: &Lifetime) -> TokenStream {
        let ty = self.ty;
        match &self.format {
            Format::Skip => {
                quote_spanned!(ty.span()=> <#ty as ::core::default::Default>::default())
            }
            Format::Own => quote_spanned! {ty.span()=>
                <#ty as ::netcore::wire::Decode<#lifetime>>::decode(#reader)?
            },
            Format::With(path) => quote_spanned!(path.span()=> #path::decode(#reader)?),
            Format::Codec { constant, codec: Codec { ty: codec, .. } } => {
                quote_spanned! {ty.span()=>
                    <#codec as ::netcore::wire::Codec<#lifetime, #ty>>::read(&#constant, #reader)?
                }
            }
        }
    }
}
