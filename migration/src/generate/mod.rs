//! Writes migration steps, their sidecar lines and the snapshot from the entities.
//!
//! It replays the steps on disk in a scratch database, builds the entities afresh beside them, and compares the two
//! catalogues. So it needs no state of its own, and a hand-written step counts like any other.

mod attributes;
mod cautions;
mod drafts;
mod owed;
mod project;
mod report;
mod rules;
mod scratch;

use lastro_entity::declare::Schema;
use sea_orm::DatabaseConnection;

use self::owed::Owed;
use self::project::{Files, Project};
pub use self::report::Generated;
use self::scratch::{Scratch, is_generated};
use crate::{Error, History, Result, Step, docs};

/// What to generate. In a history with no step yet, all but [`Request::Check`] write one step per domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request<'a> {
    /// Write nothing, and list all that is owed or out of date.
    Check,
    /// Write no step, but bring the snapshot and the reference up to date, as after a hand-written step.
    Refresh,
    /// Write the next step, under this name.
    Next(&'a str),
    /// Write the last step again. It must have this name, and must not have been deployed.
    RewriteLast(&'a str),
    /// Write the steps of all domains again. There must be no others, and none must have been deployed.
    RewriteAll,
}

/// Brings the files in `history`'s folder in line with `schema`, and with them `docs/reference/` if the project has it.
///
/// `db` is a database that can be thrown away, and holds none of this history's steps. Nothing is written unless
/// all of it ran there.
pub async fn generate(
    history: &History,
    schema: &Schema,
    request: Request<'_>,
    db: &DatabaseConnection,
) -> Result<Generated> {
    let project = Project::of(history)?;
    let mut report = Generated { findings: attributes::ignored(&project)?, ..Generated::default() };
    if !report.findings.is_empty() {
        return Ok(report);
    }
    let history = history.reread()?;
    let old: Files = history.files().map(|(path, text)| (path.into(), text.into())).collect();
    let mut files = old.clone();
    let steps = history.steps()?;

    let scratch = if request == Request::RewriteAll || (steps.is_empty() && request != Request::Check) {
        let names = domain_steps(schema, steps)?;
        let mut scratch = Scratch::with(db, schema, &history, &[]).await?;
        for (name, domain) in names.iter().zip(&schema.domains) {
            scratch.add_step(name, Owed::creating(&Vec::from_iter(&domain.tables)), &mut files).await?;
        }
        scratch
    } else {
        let (kept, name) = next_step(request, steps, &files)?;
        let mut scratch = Scratch::with(db, schema, &history, kept).await?;
        let owed = scratch.owed().await?;
        if !owed.refusals.is_empty() || (name.is_none() && !owed.is_empty()) {
            report.findings = owed.findings();
            return Ok(report);
        }
        let has_content = |name: &String| {
            !owed.is_empty()
                || kept.len() < steps.len()
                || files.keys().any(|path| path.starts_with(&format!("sql/{name}/")))
                || !rules::unwritten(schema, &scratch.own()).is_empty()
        };
        if let Some(name) = name.filter(has_content) {
            report.cautions = scratch.add_step(&name, owed, &mut files).await?;
        } else if let Some(last) = kept.last().filter(|last| is_generated(last))
            && let Some(down) = last.down().filter(|down| down.in_transaction())
            && !scratch.is_reverted_by(down).await?
        {
            files.insert(down.path().into(), scratch.way_down());
        }
        scratch
    };

    let catalog = scratch.own();
    report.hold_rules(schema, &catalog, &files);
    files.insert("snapshot.txt".into(), catalog.to_string());
    let mut wanted = project.changes(&old, &files);
    let reference = project.root.join("docs/reference");
    if reference.is_dir() {
        wanted.extend(docs::stale(&reference, &docs::pages(schema, &catalog))?);
    }
    for (path, text) in wanted {
        let shown = project.shown(&path);
        if request == Request::Check {
            report.findings.push(format!("{shown} is out of date: run `generate`"));
        } else {
            docs::save(&path, text.as_deref())?;
            report.files.push(shown);
        }
    }
    Ok(report)
}

/// The name of each domain's step, unless writing those would lose one of `steps`.
fn domain_steps(schema: &Schema, steps: &[Step]) -> Result<Vec<String>> {
    let names: Vec<_> =
        (1..).zip(&schema.domains).map(|(number, domain)| format!("{number:04}_{}", domain.name)).collect();
    match steps.iter().find(|step| !is_generated(step) || !names.iter().any(|name| name == step.name())) {
        None => Ok(names),
        Some(step) => Err(Error::Refused(format!(
            "step {} is not the generated first step of a domain; `generate NAME` writes a further step, \
             and `generate NAME --rewrite` writes the last one again",
            step.name()
        ))),
    }
}

/// The steps that stay as they are, and the name of the one to write after them.
fn next_step<'a>(request: Request<'_>, steps: &'a [Step], files: &Files) -> Result<(&'a [Step], Option<String>)> {
    match request {
        Request::Next(title) => {
            let number = steps.last().and_then(|last| last.name()[..4].parse().ok()).unwrap_or(0) + 1;
            let name = format!("{number:04}_{}", folder_title(title)?);
            let mut waiting = files.keys().filter_map(|path| path.strip_prefix("sql/")?.split('/').next());
            match waiting.find(|folder| folder[..4] == name[..4] && *folder != name) {
                None => Ok((steps, Some(name))),
                Some(folder) => {
                    Err(Error::Refused(format!("sql/{folder} waits for a step: run `generate {}`", &folder[5..])))
                }
            }
        }
        Request::RewriteLast(title) => {
            let title = folder_title(title)?;
            match steps.split_last() {
                Some((last, kept)) if is_generated(last) && [last.name(), &last.name()[5..]].contains(&&*title) => {
                    Ok((kept, Some(last.name().into())))
                }
                _ => Err(Error::Refused(format!(
                    "only the last step can be written again, and only if `generate` wrote it; {title} is not such a step"
                ))),
            }
        }
        _ => Ok((steps, None)),
    }
}

/// `Add due-date` as `add_due_date`.
fn folder_title(title: &str) -> Result<String> {
    let words: Vec<_> = title.split([' ', '\t', '-', '_']).filter(|word| !word.is_empty()).collect();
    let title = words.join("_").to_lowercase();
    if (1..=60).contains(&title.len()) && title.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        Ok(title)
    } else {
        Err(Error::Refused("name the step with 1 to 60 letters a-z, digits and `_`, such as add_due_date".into()))
    }
}
