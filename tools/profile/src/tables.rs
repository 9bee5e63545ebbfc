//! The report's tables, which the terminal and the page both show.

use std::time::Duration;

use netcore::Side;
use netcore::capture::{Flow, Interval, PrefabCost};

use crate::Subject;

pub(crate) struct Table {
    pub(crate) title: &'static str,
    pub(crate) heads: &'static [&'static str],
    /// So many columns hold words, and the rest numbers.
    pub(crate) word_columns: usize,
    pub(crate) rows: Vec<Row>,
}

pub(crate) struct Row {
    pub(crate) cells: Vec<String>,
    /// Its part of the whole, from 0 to 1, which is also its last cell.
    pub(crate) share: Option<f64>,
}

impl Row {
    fn plain(cells: impl Into<Vec<String>>) -> Self {
        Self { cells: cells.into(), share: None }
    }

    fn part(cells: impl Into<Vec<String>>, part: u64, whole: u64) -> Self {
        let (mut cells, share) = (cells.into(), part as f64 / whole.max(1) as f64);
        cells.push(percent(Some(share)));
        Self { cells, share: Some(share) }
    }
}

impl Subject {
    /// What the capture is, and whatever limits the figures.
    pub(crate) fn notes(&self) -> Vec<String> {
        let (capture, profile) = (&self.capture, &self.profile);
        let count = capture.connections().len();
        let counted = match self.connection {
            Some(index) => format!("connection {index} of {count}"),
            None if count == 1 => "1 connection".to_owned(),
            None => format!("{count} connections together"),
        };
        let mut notes = vec![format!(
            "{:.1} s, {counted}; game version {}, netcore {}",
            capture.duration().as_secs_f64(),
            capture.game_version(),
            capture.library_version()
        )];
        if !capture.is_complete() {
            notes.push("The file is cut short, and counts up to its last whole frame.".to_owned());
        }
        if let count @ 1.. = profile.unusable_packets {
            notes.push(format!("{count} packets of entities could not be used in full."));
        }
        notes
    }

    /// How long an interval lasts. The last ends with the capture.
    pub(crate) fn length_of(&self, interval: &Interval) -> Duration {
        self.profile.interval.min(self.capture.duration().saturating_sub(interval.start))
    }

    pub(crate) fn totals(&self) -> Table {
        let row = |to: Side, flow: Flow| {
            let rates = [flow.message_bytes, flow.datagram_bytes]
                .map(|bytes| self.rate(bytes.saturating_mul(8)));
            let [messages, datagrams] = rates;
            Row::plain([
                side(to).into(),
                messages,
                datagrams,
                flow.datagrams.to_string(),
                percent(flow.loss()),
            ])
        };
        Table {
            title: "Totals",
            heads: &["to", "messages kbit/s", "datagrams kbit/s", "datagrams", "lost"],
            word_columns: 1,
            rows: vec![
                row(Side::Client, self.profile.to_client),
                row(Side::Server, self.profile.to_server),
            ],
        }
    }

    pub(crate) fn messages(&self) -> Table {
        let whole = self.profile.messages.iter().map(|cost| cost.traffic.bytes).sum();
        let rows = self.profile.messages.iter().map(|cost| {
            let (count, bytes) = (cost.traffic.count, cost.traffic.bytes);
            let words = [cost.name.clone(), side(cost.to).into()];
            let numbers =
                [count.to_string(), bytes.to_string(), mean(bytes, count), self.rate(bytes * 8)];
            Row::part([&words[..], &numbers].concat(), bytes, whole)
        });
        Table {
            title: "By message",
            heads: &["message", "to", "count", "bytes", "bytes each", "kbit/s", "share"],
            word_columns: 2,
            rows: rows.collect(),
        }
    }

    pub(crate) fn prefabs(&self) -> Table {
        let (whole, overhead_bits) = (self.stream_bits(), self.profile.stream_overhead_bits);
        let rows = self.profile.prefabs.iter().map(|cost| {
            let mut cells = vec![cost.name.clone()];
            cells.extend([cost.spawns, cost.updates, cost.despawns].map(|count| count.to_string()));
            let parts = [cost.lifecycle_bits, cost.motion_bits, cost.field_bits, cost.framing_bits];
            cells.extend(parts.map(bytes).into_iter().chain([self.rate(cost.bits())]));
            Row::part(cells, cost.bits(), whole)
        });
        let overhead = (overhead_bits > 0).then(|| {
            let mut cells = vec![String::new(); 7];
            cells[0] = "(headers and handles)".to_owned();
            cells.extend([bytes(overhead_bits), self.rate(overhead_bits)]);
            Row::part(cells, overhead_bits, whole)
        });
        Table {
            title: "By entity type",
            heads: &[
                "type",
                "spawns",
                "updates",
                "despawns",
                "spawning B",
                "motion B",
                "fields B",
                "framing B",
                "kbit/s",
                "share",
            ],
            word_columns: 1,
            rows: rows.chain(overhead).collect(),
        }
    }

    pub(crate) fn fields(&self) -> Table {
        let whole = self.stream_bits();
        let rows = self.profile.fields.iter().map(|cost| {
            let words = [cost.name.clone(), cost.prefab_name.clone()];
            let numbers = [
                cost.values.to_string(),
                bytes(cost.bits),
                mean(cost.bits, cost.values),
                self.rate(cost.bits),
            ];
            Row::part([&words[..], &numbers].concat(), cost.bits, whole)
        });
        Table {
            title: "By field",
            heads: &["field", "entity type", "values", "bytes", "bits each", "kbit/s", "share"],
            word_columns: 2,
            rows: rows.collect(),
        }
    }

    /// Joins intervals, so that the whole capture fits in `max_rows`.
    pub(crate) fn over_time(&self, max_rows: usize) -> Table {
        let intervals = &self.profile.intervals;
        let rows = intervals.chunks(intervals.len().div_ceil(max_rows.max(1))).map(|joined| {
            let length: Duration = joined.iter().map(|interval| self.length_of(interval)).sum();
            let flows = [|each: &Interval| each.to_client, |each: &Interval| each.to_server];
            let [down, up] = flows.map(|flow| joined.iter().map(flow).sum::<Flow>());
            let round_trips: Vec<_> =
                joined.iter().filter_map(|each| each.round_trip).map(milliseconds).collect();
            let mean = round_trips.iter().copied().reduce(|sum, each| sum + each);
            let worst = joined.iter().filter_map(|each| each.worst_round_trip).max();
            Row::plain([
                joined[0].start.as_secs().to_string(),
                number(kbit_s(down.datagram_bytes as f64 * 8.0, length)),
                percent(down.loss()),
                number(kbit_s(up.datagram_bytes as f64 * 8.0, length)),
                percent(up.loss()),
                number(mean.map(|sum| sum / round_trips.len() as f64)),
                number(worst.map(milliseconds)),
            ])
        });
        Table {
            title: "Over time",
            heads: &[
                "from s",
                "to client kbit/s",
                "lost",
                "to server kbit/s",
                "lost",
                "round trip ms",
                "worst ms",
            ],
            word_columns: 0,
            rows: rows.collect(),
        }
    }

    pub(crate) fn connections(&self) -> Table {
        let rows = self.capture.connections().iter().enumerate().map(|(index, connection)| {
            Row::plain([
                index.to_string(),
                connection.client.to_string(),
                side(connection.recorded_by).into(),
                connection.reason.as_ref().map_or_else(|| "-".to_owned(), ToString::to_string),
                number(Some(connection.start.as_secs_f64())),
                number(Some(connection.end.as_secs_f64())),
                connection.tick_rate.hertz().to_string(),
            ])
        });
        Table {
            title: "Connections",
            heads: &["connection", "of", "recorded by", "ended", "from s", "until s", "ticks/s"],
            word_columns: 4,
            rows: rows.collect(),
        }
    }

    fn stream_bits(&self) -> u64 {
        let records_bits: u64 = self.profile.prefabs.iter().map(PrefabCost::bits).sum();
        records_bits + self.profile.stream_overhead_bits
    }

    /// Over the time of the one connection, or of the whole capture.
    fn rate(&self, bits: u64) -> String {
        let only = self.connection.map(|index| &self.capture.connections()[index]);
        number(kbit_s(
            bits as f64,
            only.map_or(self.capture.duration(), |only| only.end - only.start),
        ))
    }
}

pub(crate) fn side(side: Side) -> &'static str {
    match side {
        Side::Server => "server",
        Side::Client => "client",
    }
}

pub(crate) fn kbit_s(bits: f64, length: Duration) -> Option<f64> {
    (!length.is_zero()).then(|| bits / 1000.0 / length.as_secs_f64())
}

pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

fn number(value: Option<f64>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| format!("{value:.1}"))
}

fn percent(share: Option<f64>) -> String {
    share.map_or_else(|| "-".to_owned(), |share| format!("{:.1}%", share * 100.0))
}

fn bytes(bits: u64) -> String {
    bits.div_ceil(8).to_string()
}

fn mean(sum: u64, count: u64) -> String {
    number(Some(sum as f64 / count as f64))
}
