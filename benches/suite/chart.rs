//! A bar chart of a table's last column, as SVG.

use crate::table::Table;

const ROW_HEIGHT: usize = 18;
const TOP: usize = 64;
const WIDTH: usize = 720;
/// Where the ratio 1 is, and how far from there a factor of two.
const CENTRE: f64 = 480.0;
const PIXELS_PER_DOUBLING: f64 = 100.0;
const WIN: &str = "#2a9d8f";
const LOSS: &str = "#e76f51";

/// Ratios on a logarithmic scale: bars to the left of 1 are wins.
pub fn ratios(table: &Table) -> String {
    let column = table.columns.len() - 1;
    let mut rows: Vec<(&str, f64)> =
        table.rows.iter().map(|(name, numbers)| (name.as_str(), numbers[column])).collect();
    rows.sort_by(|first, second| first.1.total_cmp(&second.1));
    rows.push(("geometric mean", table.geometric_mean(column)));
    let bottom = TOP + rows.len() * ROW_HEIGHT;

    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {}" font-family="sans-serif" font-size="12" fill="#222">
<rect width="100%" height="100%" fill="white"/>
<text x="16" y="22" font-size="14" font-weight="bold">{}</text>
<text x="16" y="40" fill="#666">Time of jibc's build over that of the faster peer's; further left is faster</text>
"##,
        bottom + 12,
        escape(&table.title)
    );
    for mark in [0.125, 0.25, 0.5, 1.0, 2.0, 4.0] {
        let (x, colour) = (position(mark), if mark == 1.0 { "#222" } else { "#ddd" });
        svg += &format!(
            r##"<path d="M{x} {TOP}V{bottom}" stroke="{colour}"/><text x="{x}" y="{}" text-anchor="middle" fill="#666">{mark}</text>"##,
            TOP - 5
        );
    }
    for (index, &(name, ratio)) in rows.iter().enumerate() {
        svg += &bar(name, ratio, TOP + index * ROW_HEIGHT, index + 1 == rows.len());
    }
    svg + "</svg>\n"
}

fn bar(name: &str, ratio: f64, top: usize, is_bold: bool) -> String {
    let (end, baseline) = (position(ratio), top + 13);
    let (left, width) = (end.min(CENTRE), (end - CENTRE).abs());
    let (colour, anchor, label) =
        if ratio <= 1.0 { (WIN, "end", end - 4.0) } else { (LOSS, "start", end + 4.0) };
    format!(
        r#"
<g font-weight="{}"><text x="16" y="{baseline}">{}</text><rect x="{left:.1}" y="{}" width="{width:.1}" height="13" fill="{colour}"/><text x="{label:.1}" y="{baseline}" text-anchor="{anchor}">{ratio:.2}</text></g>"#,
        if is_bold { "bold" } else { "normal" },
        escape(name),
        top + 2,
    )
}

fn position(ratio: f64) -> f64 {
    CENTRE + ratio.log2().clamp(-3.3, 2.05) * PIXELS_PER_DOUBLING
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
