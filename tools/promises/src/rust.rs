//! The public items of a crate, from rustdoc's JSON.

use std::fs;
use std::path::Path;

use public_api::tokens::Token;
use public_api::{Builder, PublicItem};
use rustdoc_types::{Attribute, Crate, Id, Item, ItemEnum, StructKind, VariantKind};

/// Auto traits that no program is likely to lean on, or can name.
const UNPROMISED: [&str; 6] =
    ["Freeze", "RefUnwindSafe", "StructuralPartialEq", "Unpin", "UnsafeUnpin", "UnwindSafe"];

/// A line for each item. One that a new member would break says how many it has.
pub(crate) fn items(json: &Path) -> crate::Result<Vec<String>> {
    let text = fs::read(json).map_err(|error| format!("{}: {error}", json.display()))?;
    let docs: Crate = serde_json::from_slice(&text)?;
    let (mut lines, mut owner) = (Vec::new(), String::new());
    for public in Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?.items() {
        let item = &docs.index[&public.id()];
        if is_promised(item, public.parent_id().and_then(|parent| docs.index.get(&parent))) {
            let line = match item.inner {
                // Two modules may each have a type of one name.
                ItemEnum::Impl(_) => format!("{owner}: {}", signature(public, false)),
                _ => signature(public, true),
            };
            if matches!(item.inner, ItemEnum::Struct(_) | ItemEnum::Enum(_) | ItemEnum::Trait(_)) {
                owner = line
                    .split([' ', '<', '('])
                    .find(|word| word.contains("::"))
                    .unwrap_or_default()
                    .trim_end_matches(':')
                    .to_owned();
            }
            let closed =
                member_count(&docs, item).map(|count| format!("{line}: no more than {count}"));
            lines.push(closed.unwrap_or(line));
        }
    }
    Ok(lines)
}

fn is_promised(item: &Item, parent: Option<&Item>) -> bool {
    match (&item.inner, parent.map(|parent| &parent.inner)) {
        (ItemEnum::Impl(block), _) => {
            let name = block.trait_.as_ref().and_then(|it| it.path.rsplit("::").next());
            !block.is_negative && name.is_some_and(|name| !UNPROMISED.contains(&name))
        }
        // The trait has its methods and constants already.
        (ItemEnum::Function(_) | ItemEnum::AssocConst { .. }, Some(ItemEnum::Impl(block))) => {
            block.trait_.is_none()
        }
        _ => true,
    }
}

/// The item's own path is kept. Others keep their last part, since they may lead through private modules.
fn signature(item: &PublicItem, has_own_path: bool) -> String {
    let tokens: Vec<&Token> = item.tokens().collect();
    let is_separator = |place: usize| tokens.get(place).is_some_and(|token| token.text() == "::");
    let (mut line, mut keeps_path, mut has_begun) = (String::new(), has_own_path, false);
    let mut place = 0;
    while let Some(token) = tokens.get(place) {
        let is_module = matches!(token, Token::Identifier(_)) && is_separator(place + 1);
        has_begun |= is_module;
        keeps_path &= !(has_begun && matches!(token.text(), " " | "("));
        if is_module && !keeps_path {
            place += 2;
        } else {
            line.push_str(token.text());
            place += 1;
        }
    }
    line
}

/// How many variants, fields or required items a program has to name, if it can name them all.
fn member_count(docs: &Crate, item: &Item) -> Option<usize> {
    let is_required = |id: &&Id| match &docs.index[id].inner {
        ItemEnum::Function(function) => !function.has_body,
        ItemEnum::AssocConst { value, .. } => value.is_none(),
        _ => true,
    };
    match &item.inner {
        _ if item.attrs.contains(&Attribute::NonExhaustive) => None,
        ItemEnum::Enum(it) => Some(it.variants.len()),
        ItemEnum::Trait(it) => Some(it.items.iter().filter(is_required).count()),
        ItemEnum::Struct(it) => match &it.kind {
            StructKind::Plain { fields, has_stripped_fields: false } => Some(fields.len()),
            StructKind::Unit => Some(0),
            _ => None,
        },
        ItemEnum::Variant(it) => match &it.kind {
            VariantKind::Struct { fields, .. } => Some(fields.len()),
            _ => None,
        },
        _ => None,
    }
}
