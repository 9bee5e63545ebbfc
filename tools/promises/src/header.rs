//! The declarations of the C header, as cbindgen lays it out.

/// A line for each macro, function and member. A struct that cannot grow also promises its length.
pub(crate) fn declarations(header: &str) -> Vec<String> {
    let header = header.replace("\\\n", "");
    let lines = header.lines().filter_map(|line| line.split("//").next()).map(str::trim);
    let (directives, code): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with('#'));
    let macros = directives.into_iter().filter(|line| line.starts_with("#define"));
    let mut promises: Vec<String> = macros.map(on_one_line).collect();

    let code = code.join(" ").replace("extern \"C\" {", "");
    let mut rest = code.as_str();
    while let Some(end) = rest.find([';', '{']) {
        let head = on_one_line(&rest[..end]);
        let Some((body, tail)) = rest[end..].strip_prefix('{').and_then(|it| it.split_once('}'))
        else {
            promises.push(head);
            rest = &rest[end + 1..];
            continue;
        };
        let members = body.split([';', ',']).map(on_one_line).filter(|member| !member.is_empty());
        if head.contains("enum ") {
            promises.extend(with_values(members).map(|member| format!("{head}: {member}")));
        } else {
            let members: Vec<String> = members.collect();
            promises
                .extend((0..).zip(&members).map(|(place, it)| format!("{head}: {place}: {it}")));
            if !members.first().is_some_and(|first| first.ends_with(" struct_size")) {
                promises.push(format!("{head}: no more than {} members", members.len()));
            }
        }
        rest = tail.split_once(';').map_or("", |(_, next)| next);
    }
    promises
}

/// Spells out each value that C would count up to, since a member put in before it changes it.
fn with_values(members: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    members.scan(0_i64, |next, member| {
        let (name, value) = member.split_once(" = ").map_or((&*member, *next), |(name, value)| {
            (name, value.parse().expect("an enum's value is a plain number"))
        });
        *next = value + 1;
        Some(format!("{name} = {value}"))
    })
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn breaks(before: &str, after: &str) -> bool {
        declarations(before).iter().any(|promise| !declarations(after).contains(promise))
    }

    #[test]
    fn only_a_struct_with_its_size_may_grow_and_only_at_its_end() {
        let sized = "struct A { uint32_t struct_size; int x; };";
        assert!(!breaks(sized, &sized.replace("x;", "x; // Why.\n int y;")));
        assert!(breaks(sized, &sized.replace("int x;", "int y; int x;")));
        assert!(breaks("struct B { int x; };", "struct B { int x; int y; };"));
    }

    #[test]
    fn an_enum_grows_only_at_its_end() {
        assert!(!breaks("enum E { A, B, };", "enum E { A, B, C, };"));
        assert!(breaks("enum E { A, B, };", "enum E { A, C, B, };"));
    }

    #[test]
    fn values_and_signatures_are_promised() {
        let header = "#define N 1\nenum E { A = 0, };\nint f(int a,\n int b);";
        assert!(!breaks(header, &header.replace("0,", "0, B = 1,")));
        for (old, new) in [("N 1", "N 2"), ("A = 0", "A = 1"), ("int b", "long b")] {
            assert!(breaks(header, &header.replace(old, new)), "{new}");
        }
    }
}
