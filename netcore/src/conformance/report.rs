//! What the suite found.

use std::fmt;

/// How one check ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The transport did all that was asked.
    Passed,
    /// It did not, in this way.
    Failed(String),
    /// Nothing is known, for this reason.
    NotRun(String),
}

/// The outcome of every check. It displays as one line for each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    outcomes: Vec<(&'static str, Outcome)>,
}

impl Report {
    pub(super) fn conclude(outcomes: Vec<(&'static str, Outcome)>) -> Result<Self, Failure> {
        let report = Self { outcomes };
        if report.failed().next().is_none() { Ok(report) } else { Err(Failure(report)) }
    }

    /// Each check's name and outcome, in the order of running.
    pub fn outcomes(&self) -> impl Iterator<Item = (&'static str, &Outcome)> {
        self.outcomes.iter().map(|(name, outcome)| (*name, outcome))
    }

    /// The name of each check that failed, and why it did.
    pub fn failed(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.outcomes().filter_map(|(name, outcome)| match outcome {
            Outcome::Failed(why) => Some((name, why.as_str())),
            _ => None,
        })
    }

    /// The name of each check that was not run.
    pub fn not_run(&self) -> impl Iterator<Item = &'static str> {
        let not_run = self.outcomes().filter(|(_, outcome)| matches!(outcome, Outcome::NotRun(_)));
        not_run.map(|(name, _)| name)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.outcomes().try_for_each(|(name, outcome)| match outcome {
            Outcome::Passed => writeln!(formatter, "passed   {name}"),
            Outcome::Failed(why) => writeln!(formatter, "FAILED   {name}: {why}"),
            Outcome::NotRun(why) => writeln!(formatter, "not run  {name}: {why}"),
        })
    }
}

/// At least one check failed. It displays as the whole report, also through `unwrap`.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("the transport does not conform:\n{0}")]
pub struct Failure(Report);

impl Failure {
    /// The outcome of every check.
    pub fn report(&self) -> &Report {
        &self.0
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// Why a check ended early.
pub(super) enum Stop {
    Failed(String),
    Unsupported(&'static str),
}

pub(super) type Verdict<T = ()> = Result<T, Stop>;

impl<E: std::error::Error> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(format!("a call returned an error: {error}"))
    }
}

/// Fails the check with this text unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($why:tt)+) => {
        if !$holds {
            return Err($crate::conformance::report::Stop::Failed(format!($($why)+)));
        }
    };
}
pub(super) use ensure;
