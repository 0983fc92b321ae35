//! Tables of numbers, printed as Markdown.

use std::fmt;

/// How a column shows its numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Seconds,
    Count,
    /// A share of one.
    Percent,
    /// A quotient, of which the geometric mean is shown too.
    Ratio,
}

pub struct Table {
    pub title: String,
    pub columns: Vec<(String, Unit)>,
    pub rows: Vec<(String, Vec<f64>)>,
}

impl Table {
    pub fn new(title: impl Into<String>, columns: &[(&str, Unit)]) -> Self {
        let columns = columns.iter().map(|&(name, unit)| (name.into(), unit)).collect();
        Self { title: title.into(), columns, rows: Vec::new() }
    }

    pub fn push(&mut self, name: &str, numbers: Vec<f64>) {
        self.rows.push((name.into(), numbers));
    }

    pub fn geometric_mean(&self, column: usize) -> f64 {
        let logarithms: f64 = self.rows.iter().map(|(_, numbers)| numbers[column].ln()).sum();
        (logarithms / self.rows.len() as f64).exp()
    }

    fn lines(&self) -> Vec<Vec<String>> {
        let line = |first: &str, cell: &dyn Fn(usize, Unit) -> String| {
            let cells =
                self.columns.iter().enumerate().map(|(index, (_, unit))| cell(index, *unit));
            [first.to_string()].into_iter().chain(cells).collect()
        };
        let mut lines = vec![line("", &|index, _| self.columns[index].0.clone())];
        for (name, numbers) in &self.rows {
            lines.push(line(name, &|index, unit| match unit {
                Unit::Seconds => format!("{:.3} s", numbers[index]),
                Unit::Count => format!("{:.0}", numbers[index]),
                Unit::Percent => format!("{:.1}%", 100.0 * numbers[index]),
                Unit::Ratio => format!("{:.2}", numbers[index]),
            }));
        }
        if self.rows.len() > 1 && self.columns.iter().any(|(_, unit)| *unit == Unit::Ratio) {
            lines.push(line("**geometric mean**", &|index, unit| match unit {
                Unit::Ratio => format!("**{:.2}**", self.geometric_mean(index)),
                Unit::Seconds | Unit::Count | Unit::Percent => String::new(),
            }));
        }
        lines
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.lines();
        let widest = |column: usize| lines.iter().map(|line| line[column].len()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..=self.columns.len()).map(widest).collect();
        writeln!(f, "### {}\n", self.title)?;
        for (number, line) in lines.iter().enumerate() {
            write!(f, "| {:1$} |", line[0], widths[0])?;
            for (cell, width) in line.iter().zip(&widths).skip(1) {
                write!(f, " {cell:>width$} |")?;
            }
            if number == 0 {
                write!(f, "\n|{}|", "-".repeat(widths[0] + 2))?;
                widths[1..]
                    .iter()
                    .try_for_each(|width| write!(f, "{}:|", "-".repeat(width + 1)))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
