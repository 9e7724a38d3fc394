//! The table, as Markdown, printed a line at a time.

use std::fmt::{self, Display};

#[derive(Clone, Copy)]
pub enum Figure {
    PerSecond(f64),
    Seconds(f64),
}

#[derive(Clone, Copy)]
pub enum Target {
    /// Lastro's speed over the other's.
    AtLeast(f64),
    /// Lastro's time over the other's.
    Within(f64),
    /// A comparison that explains another.
    Unset,
}

/// One piece of work, as Lastro did it.
pub struct Work {
    pub row: u8,
    pub name: String,
    pub figure: Figure,
    pub memory: Option<f64>,
}

pub fn print_heading() {
    println!("| # | Work | Lastro | Beside | That | Ratio | Target | Met |\n|---|---|---|---|---|---|---|---|");
}

/// A line that is no ratio.
pub fn print_fact(row: u8, work: &str, found: &str, target: &str, met: bool) {
    println!("| {row} | {work} | {found} | | | | {target} | {} |", verdict(met));
}

impl Work {
    /// Prints the line that compares it with another side, whose figure is missing if it is not installed.
    pub fn beside(&self, other: &str, figure: Option<Figure>, memory: Option<f64>, target: Target) {
        let start = format!("| {} | {} | {} | {other}", self.row, self.name, Cell(self.figure, self.memory));
        let Some(figure) = figure else {
            return println!("{start} | absent | | | |");
        };
        let speed = figure.seconds() / self.figure.seconds();
        let judged = match target {
            Target::AtLeast(least) => format!("{speed:.2}× the speed | {least} or more | {}", verdict(speed >= least)),
            Target::Within(most) => {
                let time = speed.recip();
                format!("{time:.2}× the time | {most} or less | {}", verdict(time <= most))
            }
            Target::Unset => format!("{speed:.2}× the speed | |"),
        };
        println!("{start} | {} | {judged} |", Cell(figure, memory));
    }
}

fn verdict(met: bool) -> &'static str {
    if met { "yes" } else { "**no**" }
}

/// A number with its thousands set apart.
pub fn grouped(number: usize) -> String {
    match number {
        ..1_000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1_000), number % 1_000),
    }
}

impl Figure {
    fn seconds(self) -> f64 {
        match self {
            Self::PerSecond(rate) => rate.recip(),
            Self::Seconds(seconds) => seconds,
        }
    }
}

impl Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::PerSecond(rate) => write!(f, "{}/s", grouped(rate as usize)),
            Self::Seconds(seconds @ ..0.01) => write!(f, "{:.2} ms", seconds * 1e3),
            Self::Seconds(seconds) => write!(f, "{} ms", grouped((seconds * 1e3).round() as usize)),
        }
    }
}

struct Cell(Figure, Option<f64>);

impl Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0)?;
        self.1.map_or(Ok(()), |megabytes| write!(f, " ({megabytes:.0} MB)"))
    }
}
