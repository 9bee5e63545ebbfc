//! The report for a terminal.

use crate::Subject;
use crate::tables::Table;

/// A longer cell is cut, so that one name cannot widen a whole table.
const MAX_CELL_CHARS: usize = 60;

pub(crate) fn report(subject: &Subject, max_rows: usize) -> String {
    let mut lines = vec![printable(&subject.title)];
    lines.extend(subject.notes().iter().map(|note| printable(note)));
    let by_cost = [subject.totals(), subject.messages(), subject.prefabs(), subject.fields()];
    let tables = by_cost.into_iter().chain([subject.over_time(max_rows), subject.connections()]);
    for table in tables.filter(|table| !table.rows.is_empty()) {
        lines.extend([String::new(), table.title.to_owned()]);
        lines.extend(lay_out(&table, max_rows));
        if let hidden @ 1.. = table.rows.len().saturating_sub(max_rows) {
            lines.push(format!("  and {hidden} more, which --rows shows"));
        }
    }
    lines.join("\n") + "\n"
}

/// Spells out whatever would steer a terminal, or turn the text around it.
pub(crate) fn printable(text: &str) -> String {
    let spell = |letter: char| match letter {
        '"' | '\'' | '\\' => letter.to_string(),
        _ => letter.escape_debug().to_string(),
    };
    text.chars().map(spell).collect()
}

fn lay_out(table: &Table, max_rows: usize) -> Vec<String> {
    let cut = |cell: &String| {
        let cell = printable(cell);
        let excess = cell.char_indices().nth(MAX_CELL_CHARS);
        excess.map(|(end, _)| format!("{}…", &cell[..end])).unwrap_or(cell)
    };
    let mut grid = vec![Vec::from_iter(table.heads.iter().map(|&head| head.to_owned()))];
    grid.extend(table.rows.iter().take(max_rows).map(|row| row.cells.iter().map(cut).collect()));
    let width =
        |column: usize| grid.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..table.heads.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if column < table.word_columns {
                format!("  {cell:<width$}")
            } else {
                format!("  {cell:>width$}")
            }
        });
        cells.collect()
    };
    grid.iter().map(line).collect()
}
