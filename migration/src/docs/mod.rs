//! The guarantees of a schema as Markdown: the census, and a page for each domain.

mod domain;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use lastro_entity::declare::Schema;

use crate::catalog::Catalog;
use crate::census::Census;
use crate::{Error, Result};

/// The first line of every page. A file without it is someone's own, and is never replaced or removed.
const MARK: &str = "<!-- Written by `docs` from the entities. Edit those, not this page. -->";

/// The text of each page, by file name.
pub type Pages = BTreeMap<String, String>;

/// The pages for these entities, whose migrated schema is `catalog`. It needs no database.
pub fn pages(schema: &Schema, catalog: &Catalog) -> Pages {
    let counts: Vec<_> = Census::of(catalog).rows().iter().map(|(kind, count)| row(&[kind, count])).collect();
    let links = schema.domains.iter().map(|it| row(&[&format!("[{}]({}.md)", domain::title(it), it.name), it.about]));
    let index = [
        "# Database guarantees".into(),
        "What PostgreSQL enforces by itself, whichever code writes to it. Each domain's page also lists the rules that \
         need the request's context, and so are left to the application."
            .into(),
        table(&["Guarantee", "Count"], counts),
        table(&["Domain", "Covers"], links.collect()),
    ];
    let domains = schema.domains.iter().map(|it| (format!("{}.md", it.name), domain::page(it)));
    domains
        .chain([("README.md".into(), index.into())])
        .map(|(name, paragraphs)| (name, format!("{MARK}\n\n{}\n", paragraphs.join("\n\n"))))
        .collect()
}

/// Makes `folder` hold these pages and no older ones, and returns the files that it wrote or removed.
pub fn write(folder: &Path, pages: &Pages) -> Result<Vec<PathBuf>> {
    let stale = stale(folder, pages)?;
    stale.iter().try_for_each(|(path, text)| save(path, text.as_deref()))?;
    Ok(stale.into_keys().collect())
}

/// The files in `folder` that are not as `pages` has them, each with its right text, or `None` if it should go.
pub fn stale(folder: &Path, pages: &Pages) -> Result<BTreeMap<PathBuf, Option<String>>> {
    let mut stale: BTreeMap<_, _> = pages.iter().map(|(name, text)| (folder.join(name), Some(text.clone()))).collect();
    for path in crate::history::list(folder)? {
        if path.extension().is_none_or(|extension| extension != "md") {
            continue;
        }
        let bytes = fs::read(&path).map_err(|cause| Error::io(&path, cause))?;
        let text = crate::history::clean(&String::from_utf8_lossy(&bytes));
        match stale.get(&path) {
            Some(page) if page.as_ref() == Some(&text) => drop(stale.remove(&path)),
            Some(_) if !text.starts_with(MARK) => {
                let path = path.display();
                return Err(Error::Refused(format!(
                    "{path} was not written by `docs`; move it, or choose another folder"
                )));
            }
            None if text.starts_with(MARK) => drop(stale.insert(path, None)),
            _ => {}
        }
    }
    Ok(stale)
}

/// Writes a file, with its folder, or removes it if there is no text for it.
pub(crate) fn save(path: &Path, text: Option<&str>) -> Result<()> {
    let saved = match text {
        Some(text) => path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text)),
        None => fs::remove_file(path),
    };
    saved.map_err(|cause| Error::io(path, cause))
}

fn table(headings: &[&str], rows: Vec<String>) -> String {
    format!("{}\n|{}\n{}", row(headings), "---|".repeat(headings.len()), rows.join("\n"))
}

fn row(cells: &[&str]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| escape(cell)).collect();
    format!("| {} |", cells.join(" | "))
}

/// Keeps a sentence in its cell, and out of the page's markup except for its code spans.
fn escape(text: &str) -> String {
    let text = text.replace('|', "\\|").replace('\n', " ");
    let spans = text.split('`').enumerate();
    let spans: Vec<_> =
        spans.map(|(place, span)| if place % 2 == 0 { span.replace('<', "&lt;") } else { span.into() }).collect();
    spans.join("`")
}
