//! The `Record` impl of a struct.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Result};

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let fields = match &input.data {
        Data::Struct(data) if !data.fields.is_empty() => &data.fields,
        _ => return Err(Error::new(name.span(), "a record is a struct with at least one field")),
    };
    if !input.generics.params.is_empty() {
        return Err(Error::new_spanned(&input.generics, "a record cannot be generic"));
    }
    let mut attributes = fields.iter().flat_map(|field| &field.attrs);
    if let Some(attribute) = attributes.find(|attribute| attribute.path().is_ident("wire")) {
        let reason = "a record's fields take whole bytes, so they cannot have `#[wire(..)]`";
        return Err(Error::new_spanned(attribute, reason));
    }

    let members: Vec<_> = fields.members().collect();
    let mut size = quote!(0);
    let (mut records, mut ranges) = (Vec::new(), Vec::new());
    for syn::Field { ty, .. } in fields {
        let record = quote_spanned!(ty.span()=> <#ty as ::netcore::wire::Record>);
        ranges.push(quote!(#size..#size + #record::SIZE));
        size = quote!(#size + #record::SIZE);
        records.push(record);
    }
    Ok(quote! {
        #[automatically_derived]
        impl ::netcore::wire::Record for #name {
            const SIZE: usize = #size;

            // The list is every field with its own offset and shape, as `of_struct` requires.
            const SHAPE: ::netcore::wire::Shape<Self> = unsafe {
                ::netcore::wire::Shape::of_struct(&[
                    #((::core::mem::offset_of!(Self, #members), #records::SHAPE.mirror())),*
                ])
            };

            #[inline]
            fn store(&self, bytes: &mut [u8]) -> bool {
                true #(& #records::store(&self.#members, &mut bytes[#ranges]))*
            }

            #[inline]
            fn is_valid(bytes: &[u8]) -> bool {
                true #(& #records::is_valid(&bytes[#ranges]))*
            }

            #[inline]
            fn load(bytes: &[u8]) -> Self {
                Self { #(#members: #records::load(&bytes[#ranges])),* }
            }
        }
    })
}
