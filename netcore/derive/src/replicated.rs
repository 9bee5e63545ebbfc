//! The `#[replicated(..)]` attribute, and the `Field` and `Replicated` impls.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DataEnum, DeriveInput, Error, Expr, Fields, Member, Result};

use crate::field::as_f64;
use crate::message::{Id, parse_id};
use crate::{key_of, set_once};

#[derive(Default)]
struct TypeOptions {
    id: Option<Id>,
    strategy: Option<TokenStream>,
    optional: Option<()>,
}

#[derive(Default)]
struct FieldOptions {
    min: Option<Expr>,
    max: Option<Expr>,
    precision: Option<Expr>,
    max_bytes: Option<Expr>,
    tolerance: Option<Expr>,
    stepped: Option<()>,
    press: Option<()>,
    audience: Option<TokenStream>,
    codec: Option<Codec>,
}

enum Codec {
    Skip,
    Encoded,
    With(syn::Path),
}

/// The bodies of the three functions of `Field`.
struct Bodies {
    describe: TokenStream,
    write: TokenStream,
    read: TokenStream,
}

impl TypeOptions {
    fn parse_key(&mut self, meta: &ParseNestedMeta<'_>) -> Result<()> {
        let strategy = match key_of(meta).as_str() {
            "id" => return set_once(&mut self.id, Id::Game(parse_id(meta)?), meta, "the id"),
            "library_id" => {
                return set_once(&mut self.id, Id::Library(parse_id(meta)?), meta, "the id");
            }
            "optional" => return set_once(&mut self.optional, (), meta, "`optional`"),
            "interpolated" => quote!(Interpolated),
            "predicted" => quote!(Predicted),
            "owner_authoritative" => quote!(OwnerAuthoritative),
            "input" => quote!(Input),
            _ => return Err(meta.error(
                "expected `id`, `interpolated`, `predicted`, `owner_authoritative`, `input` or `optional`",
            )),
        };
        set_once(&mut self.strategy, strategy, meta, "the strategy")
    }
}

impl FieldOptions {
    fn parse_key(&mut self, meta: &ParseNestedMeta<'_>) -> Result<()> {
        const CODEC: &str = "one of `skip`, `encoded` and `with`";
        let key = key_of(meta);
        let slot = match key.as_str() {
            "stepped" => return set_once(&mut self.stepped, (), meta, "`stepped`"),
            "owner_only" => {
                return set_once(&mut self.audience, quote!(Owner), meta, "the audience");
            }
            "others_only" => {
                return set_once(&mut self.audience, quote!(Others), meta, "the audience");
            }
            "predictors_only" => {
                return set_once(&mut self.audience, quote!(Predictors), meta, "the audience");
            }
            "press" => return set_once(&mut self.press, (), meta, "`press`"),
            "skip" => return set_once(&mut self.codec, Codec::Skip, meta, CODEC),
            "encoded" => return set_once(&mut self.codec, Codec::Encoded, meta, CODEC),
            "with" => {
                return set_once(&mut self.codec, Codec::With(meta.value()?.parse()?), meta, CODEC);
            }
            "min" => &mut self.min,
            "max" => &mut self.max,
            "precision" => &mut self.precision,
            "max_bytes" => &mut self.max_bytes,
            "tolerance" => &mut self.tolerance,
            _ => {
                return Err(meta.error(
                    "expected `min`, `max`, `precision`, `max_bytes`, `tolerance`, `stepped`, `press`, `owner_only`, `others_only`, `predictors_only`, `skip`, `encoded` or `with`",
                ));
            }
        };
        set_once(slot, meta.value()?.parse()?, meta, &format!("`{key}`"))
    }

    /// Statements that set these options on a variable called `part`.
    fn assignments(&self, field: &syn::Field) -> Result<TokenStream> {
        let range = match (&self.min, &self.max) {
            (None, None) => None,
            (Some(min), Some(max)) => Some([min, max].map(as_f64)),
            _ => return Err(Error::new_spanned(field, "a range needs both `min` and `max`")),
        };
        let some = quote!(::core::option::Option::Some);
        let assignments = [
            range.map(|[min, max]| quote!(part.range = #some((#min, #max));)),
            self.precision
                .as_ref()
                .map(as_f64)
                .map(|precision| quote!(part.precision = #some(#precision);)),
            self.max_bytes.as_ref().map(|limit| quote!(part.max_bytes = #some(#limit);)),
            self.tolerance.as_ref().map(as_f64).map(|limit| quote!(part.tolerance = #limit;)),
            self.press.map(|()| quote!(part.press = true;)),
            self.stepped.map(|()| quote!(part.stepped = true;)),
            self.audience.as_ref().map(
                |who| quote!(part.restrict_to(::netcore::replication::Audience::#who, schema)?;),
            ),
        ];
        Ok(assignments.into_iter().flatten().collect())
    }
}

fn parse_attributes(
    attributes: &[Attribute],
    mut parse_key: impl FnMut(&ParseNestedMeta<'_>) -> Result<()>,
) -> Result<()> {
    let mut ours = attributes.iter().filter(|attribute| attribute.path().is_ident("replicated"));
    ours.try_for_each(|attribute| attribute.parse_nested_meta(|meta| parse_key(&meta)))
}

fn struct_bodies(fields: &Fields) -> Result<Bodies> {
    let (mut describe, mut write, mut read) =
        (TokenStream::new(), TokenStream::new(), TokenStream::new());
    for (field, member) in fields.iter().zip(fields.members()) {
        let mut options = FieldOptions::default();
        parse_attributes(&field.attrs, |meta| options.parse_key(meta))?;
        let ty = &field.ty;
        let (codec, type_argument) = match &options.codec {
            None => (quote_spanned!(ty.span()=> <#ty as ::netcore::replication::Field>), None),
            Some(Codec::With(path)) => (quote!(#path), None),
            Some(Codec::Encoded) => {
                (quote!(::netcore::replication::encoded), Some(quote!(::<#ty>)))
            }
            Some(Codec::Skip) if !options.assignments(field)?.is_empty() => {
                return Err(Error::new_spanned(field, "a skipped field takes no other option"));
            }
            Some(Codec::Skip) => {
                read.extend(
                    quote_spanned!(ty.span()=> #member: ::core::default::Default::default(),),
                );
                continue;
            }
        };
        let name = match &member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        };
        let assignments = options.assignments(field)?;
        describe.extend(quote! {
            let part = &mut options.part(#name);
            #assignments
            #codec::describe #type_argument(part, schema)?;
        });
        write.extend(quote!(#codec::write(&self.#member, out)?;));
        read.extend(quote!(#member: #codec::read(input)?,));
    }
    Ok(Bodies { describe, write, read: quote!(Self { #read }) })
}

fn enum_bodies(data: &DataEnum) -> Result<Bodies> {
    if let Some(variant) = data.variants.iter().find(|variant| !variant.fields.is_empty()) {
        let reason = "an enum with fields goes as one value: derive `Wire` for it, and mark the field that holds it `#[replicated(encoded)]`";
        return Err(Error::new_spanned(variant, reason));
    }
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let numbers: Vec<_> = (0..variants.len() as i128).collect();
    let max = numbers
        .last()
        .ok_or_else(|| Error::new(data.enum_token.span, "an enum needs a variant"))?;
    // The variants go into the field's name, so that two builds that order them differently differ.
    let names =
        variants.iter().map(|variant| variant.unraw().to_string()).collect::<Vec<_>>().join("|");
    let library = quote!(::netcore::replication);
    Ok(Bodies {
        describe: quote!(schema.add_field(&options.part(#names), #library::FieldKind::Integer { min: 0, max: #max })?;),
        write: quote!(out.put(#library::Value::Integer(match self { #(Self::#variants { .. } => #numbers,)* }))?;),
        read: quote! {
            match ::core::iter::Iterator::next(input) {
                #(::core::option::Option::Some(#library::Value::Integer(#numbers)) => Self::#variants {},)*
                _ => return ::core::result::Result::Err(#library::ValueError::Mismatch),
            }
        },
    })
}

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    if let Some(parameter) = input.generics.params.first() {
        return Err(Error::new_spanned(parameter, "a replicated type cannot be generic or borrow"));
    }
    let mut options = TypeOptions::default();
    parse_attributes(&input.attrs, |meta| options.parse_key(meta))?;
    let Bodies { describe, write, read } = match &input.data {
        Data::Struct(data) => struct_bodies(&data.fields)?,
        Data::Enum(data) => enum_bodies(data)?,
        Data::Union(_) => return Err(Error::new(name.span(), "a union cannot be replicated")),
    };

    let (library, result) = (quote!(::netcore::replication), quote!(::core::result::Result));
    let id = match options.id {
        Some(Id::Game(number)) => Some(quote!(game(#number))),
        Some(Id::Library(number)) => Some(quote!(library(#number))),
        None if options.strategy.is_none() && options.optional.is_none() => None,
        None => return Err(Error::new(name.span(), "a component needs `#[replicated(id = N)]`")),
    };
    let component = id.map(|id| {
        let (text, optional) = (name.unraw().to_string(), options.optional.is_some());
        let strategy = options.strategy.unwrap_or_else(|| quote!(Authoritative));
        quote! {
            #[automatically_derived]
            impl #library::Replicated for #name {
                const ID: #library::ComponentId = #library::ComponentId::#id;
                const NAME: &'static str = #text;
                const STRATEGY: #library::Strategy = #library::Strategy::#strategy;
                const OPTIONAL: bool = #optional;
            }
        }
    });
    Ok(quote! {
        #[automatically_derived]
        impl #library::Field for #name {
            fn describe(options: &#library::FieldOptions, schema: &mut #library::Schema) -> #result<(), #library::SchemaError> {
                #describe
                #result::Ok(())
            }

            #[inline]
            fn write(&self, out: &mut #library::FieldWriter<'_>) -> #result<(), #library::ValueError> {
                #write
                #result::Ok(())
            }

            #[inline]
            fn read(input: &mut #library::FieldReader<'_>) -> #result<Self, #library::ValueError> {
                #result::Ok(#read)
            }
        }

        #component
    })
}
