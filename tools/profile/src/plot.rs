//! Lines over time, as SVG. Nothing that is written here comes from a capture but numbers.

use netcore::capture::Interval;

use crate::Subject;

const WIDTH: f64 = 960.0;
const HEIGHT: f64 = 190.0;
/// The room around the plot, for its numbers.
const LEFT: f64 = 52.0;
const RIGHT: f64 = 20.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 24.0;

pub(crate) struct Line<'a> {
    pub(crate) name: &'static str,
    /// Its look, in the style sheet.
    pub(crate) class: &'static str,
    pub(crate) value: &'a dyn Fn(&Interval) -> Option<f64>,
}

/// Each interval is a level step. Pointing at one shows its values.
pub(crate) fn figure(subject: &Subject, title: &str, unit: &str, lines: &[Line<'_>]) -> String {
    let intervals = &subject.profile.intervals;
    let values = lines.iter().flat_map(|line| intervals.iter().filter_map(line.value));
    let highest = values.fold(1.0, f64::max);
    let (value_step, duration_s) =
        (step_for(highest), subject.capture.duration().as_secs_f64().max(1.0));
    let top = (highest / value_step).ceil() * value_step;
    let x = |seconds: f64| LEFT + seconds / duration_s * (WIDTH - LEFT - RIGHT);
    let y = |value: f64| HEIGHT - BOTTOM - value / top * (HEIGHT - TOP - BOTTOM);
    let span = |interval: &Interval| {
        let start_s = interval.start.as_secs_f64();
        [start_s, start_s + subject.length_of(interval).as_secs_f64()].map(x)
    };

    let mut svg = String::new();
    for value in marks(value_step, top) {
        let (y, end) = (y(value), WIDTH - RIGHT);
        svg += &format!(r#"<path class="grid" d="M{LEFT} {y:.1}H{end}"/>"#);
        svg += &format!(
            r#"<text x="{}" y="{:.1}" text-anchor="end">{value}</text>"#,
            LEFT - 6.0,
            y + 4.0
        );
    }
    for seconds in marks(step_for(duration_s / 2.0), duration_s) {
        let (x, y) = (x(seconds), HEIGHT - 6.0);
        svg += &format!(r#"<text x="{x:.1}" y="{y}" text-anchor="middle">{seconds} s</text>"#);
    }
    for line in lines {
        let (mut path, mut is_drawing) = (String::new(), false);
        for interval in intervals {
            let value = (line.value)(interval);
            if let Some(value) = value {
                let ([from, to], verb) = (span(interval), if is_drawing { 'L' } else { 'M' });
                path += &format!("{verb}{from:.1} {:.1}H{to:.1}", y(value));
            }
            is_drawing = value.is_some();
        }
        svg += &format!(r#"<path class="line {}" d="{path}"/>"#, line.class);
    }
    for interval in intervals {
        let reading = |line: &Line<'_>| {
            Some(format!("\n{}: {:.1} {unit}", line.name, (line.value)(interval)?))
        };
        let ([from, to], readings) =
            (span(interval), String::from_iter(lines.iter().filter_map(reading)));
        let (width, height, start_s) = (to - from, HEIGHT - TOP - BOTTOM, interval.start.as_secs());
        svg += &format!(
            r#"<rect x="{from:.1}" y="{TOP}" width="{width:.1}" height="{height}"><title>from {start_s} s{readings}</title></rect>"#
        );
    }
    let keys = lines
        .iter()
        .map(|line| format!(r#"<span class="key {}">{}</span>"#, line.class, line.name));
    format!(
        r#"<figure><figcaption><b>{title}</b>, {unit} {}</figcaption><svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{title}">{svg}</svg></figure>"#,
        String::from_iter(keys)
    )
}

/// The 1, 2 or 5 times a power of ten that gives at most five steps.
fn step_for(range: f64) -> f64 {
    let power = 10f64.powf((range / 5.0).log10().floor());
    [1.0, 2.0, 5.0]
        .map(|times| times * power)
        .into_iter()
        .find(|step| range / step <= 5.0)
        .unwrap_or(10.0 * power)
}

/// Rounded, so that three times 0.2 prints as 0.6.
fn marks(step: f64, last: f64) -> impl Iterator<Item = f64> {
    (0..=(last / step + 1e-9) as u32)
        .map(move |count| (f64::from(count) * step * 100.0).round() / 100.0)
}
