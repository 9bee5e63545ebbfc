//! The report as one page, without scripts or links. Whatever comes from the capture is escaped.

use netcore::capture::{Flow, Interval};

use crate::Subject;
use crate::plot::{Line, figure};
use crate::tables::{Row, Table, kbit_s, milliseconds};
use crate::text::printable;

/// Should an escape ever be missed, the browser still runs and fetches nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub(crate) fn page(subject: &Subject) -> String {
    let (title, style) = (escape(&subject.title), include_str!("page.css"));
    let notes =
        String::from_iter(subject.notes().iter().map(|note| format!("<p>{}</p>", escape(note))));
    let tables = [subject.messages(), subject.prefabs(), subject.fields(), subject.connections()];
    let tables = String::from_iter(tables.iter().filter(|each| !each.rows.is_empty()).map(table));
    let (totals, plots) = (table(&subject.totals()), plots(subject));
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}: netcore profile</title>
<style>
{style}</style>
</head>
<body>
<h1>{title}</h1>
{notes}
{totals}<h2>Over time</h2>
{plots}
{tables}</body>
</html>
"#
    )
}

fn plots(subject: &Subject) -> String {
    // A sliver at the end would make a spike of one datagram.
    let rate = |interval: &Interval, bytes: u64| {
        let length = subject.length_of(interval);
        kbit_s(bytes as f64 * 8.0, length)
            .filter(|_| length * 2 >= subject.profile.interval || interval.start.is_zero())
    };
    let loss = |flow: Flow| flow.loss().map(|share| share * 100.0);
    [
        figure(
            subject,
            "Bandwidth",
            "kbit/s",
            &[
                Line {
                    name: "datagrams to the client",
                    class: "first",
                    value: &|each| rate(each, each.to_client.datagram_bytes),
                },
                Line {
                    name: "their messages",
                    class: "first part",
                    value: &|each| rate(each, each.to_client.message_bytes),
                },
                Line {
                    name: "datagrams to the server",
                    class: "second",
                    value: &|each| rate(each, each.to_server.datagram_bytes),
                },
                Line {
                    name: "their messages",
                    class: "second part",
                    value: &|each| rate(each, each.to_server.message_bytes),
                },
            ],
        ),
        figure(
            subject,
            "Loss",
            "%",
            &[
                Line { name: "to the client", class: "first", value: &|each| loss(each.to_client) },
                Line {
                    name: "to the server",
                    class: "second",
                    value: &|each| loss(each.to_server),
                },
            ],
        ),
        figure(
            subject,
            "Round trip",
            "ms",
            &[
                Line {
                    name: "mean",
                    class: "first",
                    value: &|each| each.round_trip.map(milliseconds),
                },
                Line {
                    name: "worst",
                    class: "first part",
                    value: &|each| each.worst_round_trip.map(milliseconds),
                },
                Line {
                    name: "jitter",
                    class: "second",
                    value: &|each| each.jitter.map(milliseconds),
                },
            ],
        ),
    ]
    .join("\n")
}

fn table(table: &Table) -> String {
    let cell = |tag: &str, column: usize, text: &str| {
        let class = if column < table.word_columns { r#" class="words""# } else { "" };
        format!("<{tag}{class}>{}</{tag}>", escape(text))
    };
    let row = |row: &Row| {
        let cells = row.cells.iter().enumerate().map(|(column, text)| cell("td", column, text));
        let bar = row.share.map(|share| {
            format!(r#"<td class="bar"><i style="width:{:.1}%"></i></td>"#, share * 100.0)
        });
        format!("<tr>{}</tr>\n", String::from_iter(cells.chain(bar)))
    };
    let heads = table.heads.iter().enumerate().map(|(column, head)| cell("th", column, head));
    let (heads, rows) = (String::from_iter(heads), String::from_iter(table.rows.iter().map(row)));
    format!("<h2>{}</h2>\n<div><table>\n<tr>{heads}</tr>\n{rows}</table></div>\n", table.title)
}

fn escape(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    entities.iter().fold(printable(text), |text, (letter, entity)| text.replace(*letter, entity))
}
