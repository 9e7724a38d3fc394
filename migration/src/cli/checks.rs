//! `verify`, `lint` and `docs`.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use lastro_entity::declare::Schema;
use serde::Serialize;

use super::{Context, Outcome};
use crate::catalog::Catalog;
use crate::{Error, History, Result, docs, lint, verify};

#[derive(Debug, clap::Args)]
pub(super) struct Verify {
    /// Also look for rows that break a rule; this reads every table in full
    #[arg(long)]
    data: bool,
}

impl Verify {
    pub(super) async fn run(self, context: &Context) -> Result<Outcome> {
        let (db, history) = (context.database().await?, context.history());
        let report = match self.data {
            true => verify::verify_data(db, history).await?,
            false => verify::verify(db, history).await?,
        };
        context.report(&report)?;
        Ok(Outcome::findings_if(!report.is_clean()))
    }
}

#[derive(Debug, clap::Args)]
pub(super) struct Lint {
    /// The column that makes a table a tenant's
    #[arg(long, value_name = "NAME", default_value_t = lint::Options::default().tenant_column)]
    tenant_column: String,
    /// Report only on these schemas
    #[arg(long = "schema", value_name = "NAME", value_delimiter = ',')]
    schemas: Vec<String>,
    /// A file of accepted findings, each a line `LINT OBJECT: REASON`
    #[arg(long, value_name = "FILE")]
    exemptions: Option<PathBuf>,
}

impl Lint {
    pub(super) async fn run(self, context: &Context) -> Result<Outcome> {
        let Self { tenant_column, schemas, exemptions } = self;
        let exemptions = match exemptions {
            Some(path) => std::fs::read_to_string(&path).map_err(|cause| Error::io(path, cause))?.parse()?,
            None => lint::Exemptions::default(),
        };
        let options = lint::Options { tenant_column, schemas, exemptions };
        let report = lint::lint(context.database().await?, &options).await?;
        context.report(&report)?;
        Ok(Outcome::findings_if(!report.is_clean()))
    }
}

#[derive(Debug, clap::Args)]
pub(super) struct Docs {
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Write nothing, and fail if a page is out of date
    #[arg(long)]
    check: bool,
}

impl Docs {
    pub(super) fn run(self, context: &Context) -> Result<Outcome> {
        let history = context.history();
        let pages = docs::pages(entities(history)?, &Catalog::snapshot_of(history)?);
        let mut report = Pages::default();
        match self.check {
            true => report.stale.extend(docs::stale(&self.out, &pages)?.into_keys()),
            false => report.files = docs::write(&self.out, &pages)?,
        }
        context.report(&report)?;
        Ok(Outcome::findings_if(!report.stale.is_empty()))
    }
}

pub(super) fn entities(history: &History) -> Result<&'static Schema> {
    let name = history.name();
    history
        .schema()
        .ok_or_else(|| Error::Refused(format!("history {name} has no entities; name them with `with_schema`")))
}

#[derive(Default, Serialize)]
struct Pages {
    files: Vec<PathBuf>,
    stale: Vec<PathBuf>,
}

impl Display for Pages {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (label, paths) in [("wrote", &self.files), ("out of date:", &self.stale)] {
            paths.iter().try_for_each(|path| writeln!(f, "{label} {}", path.display()))?;
        }
        if self.files.is_empty() && self.stale.is_empty() {
            writeln!(f, "the pages are up to date")?;
        }
        Ok(())
    }
}
