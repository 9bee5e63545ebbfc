//! The commands and options of a program, from its help.

use std::path::Path;
use std::process::Command;

/// A line for each command, each option, and each word that an option takes.
pub(crate) fn options(program: &Path, command: Option<&str>) -> crate::Result<Vec<String>> {
    let output = Command::new(program).args(command).arg("--help").output()?;
    if !output.status.success() {
        return Err(format!("{} gave no help", program.display()).into());
    }
    let help = String::from_utf8(output.stdout)?;
    let prefix = command.map(|command| format!("{command} ")).unwrap_or_default();
    let mut lines: Vec<_> =
        listed_options(&help).iter().map(|it| format!("{prefix}{it}")).collect();
    for command in listed_commands(&help) {
        lines.push(command.to_owned());
        lines.extend(options(program, Some(command))?);
    }
    Ok(lines)
}

fn listed_commands(help: &str) -> impl Iterator<Item = &str> {
    let section = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    section.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help")
}

fn listed_options(help: &str) -> Vec<String> {
    let (mut lines, mut option) = (Vec::new(), "");
    for line in help.lines().skip_while(|line| *line != "Options:").map(str::trim) {
        if let Some((word, _)) = line.strip_prefix("- ").and_then(|rest| rest.split_once(':')) {
            lines.push(format!("{option} {word}"));
        } else if line.starts_with('-') {
            option = line.split("  ").next().unwrap_or(line);
            lines.push(option.to_owned());
        }
        if let Some((_, words)) = line.split_once("[possible values: ") {
            let words = words.trim_end_matches(']').split(", ");
            lines.extend(words.map(|word| format!("{option} {word}")));
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_layouts_of_help_are_read() {
        let help = "Commands:\n  run   Runs\n  help  Helps\n\nOptions:\n  --a <A>  One [possible values: x, y]\n  \
                    --b <B>\n    Two\n\n    Possible values:\n    - z: Three";
        assert!(listed_commands(help).eq(["run"]));
        assert_eq!(
            listed_options(help),
            ["--a <A>", "--a <A> x", "--a <A> y", "--b <B>", "--b <B> z"]
        );
    }
}
