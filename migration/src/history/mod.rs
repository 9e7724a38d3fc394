//! A history: the numbered steps that build one set of tables, and what they should add up to.

mod files;
mod statements;
mod step;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use include_dir::{Dir, include_dir};
use lastro_entity::declare::Schema;

pub(crate) use files::{clean, list};
pub use step::{Script, Step};

use crate::{Error, Result};

/// The name of Lastro's own history.
pub(crate) const LASTRO: &str = "lastro";

/// Embeds an application's [`History`]: `steps/` and `snapshot.txt` of the calling crate, and the
/// `sql/` folder beside that crate.
///
/// The arguments are the history's name, which never changes, and the function that gives the
/// entities' schema: `lastro_migration::history!("helpdesk", entity::schema)`.
///
/// So that a new file triggers a rebuild, have the crate's `build.rs` print
/// `cargo::rerun-if-changed=steps` and `cargo::rerun-if-changed=../sql`.
#[macro_export]
macro_rules! history {
    ($name:expr, $schema:expr $(,)?) => {{
        use $crate::include_dir;
        static STEPS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/steps");
        static SQL: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/../sql");
        let snapshot = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/snapshot.txt"));
        $crate::History::embedded($name, &STEPS, &SQL, snapshot)
            .with_schema($schema)
            .with_folder(env!("CARGO_MANIFEST_DIR"))
    }};
}

/// The steps that build one set of tables, with their snapshot and entities. Cheap to clone.
///
/// Lastro has one, [`History::lastro`]. An application makes its own with [`history!`], and that
/// one stands on Lastro's. Malformed files are reported by whatever first needs the steps.
#[derive(Clone)]
pub struct History {
    name: String,
    files: Arc<BTreeMap<String, String>>,
    steps: Arc<Result<Vec<Step>, String>>,
    schema: Option<fn() -> &'static Schema>,
    folder: Option<PathBuf>,
}

impl History {
    /// Lastro's own history: the backbone.
    pub fn lastro() -> Self {
        Self::backbone().clone()
    }

    fn backbone() -> &'static Self {
        static STEPS: Dir = include_dir!("$CARGO_MANIFEST_DIR/steps");
        static BACKBONE: LazyLock<History> = LazyLock::new(|| {
            let sql = lastro_sql::FILES.iter();
            let mut files = files::embedded("steps", &STEPS);
            files.extend(sql.map(|(path, text)| (format!("sql/{path}"), (*text).into())));
            files.push((files::SNAPSHOT.into(), include_str!("../../snapshot.txt").into()));
            History::new(LASTRO, files).with_schema(lastro_entity::schema).with_folder(env!("CARGO_MANIFEST_DIR"))
        });
        &BACKBONE
    }

    /// A history made of files, each a path and a text: `steps/NNNN_name/up.sql` and `down.sql`,
    /// `sql/NNNN_name/KIND.sql`, and `snapshot.txt`.
    ///
    /// ```
    /// use lastro_migration::History;
    ///
    /// let notes = History::new("notes", [
    ///     ("steps/0001_notes/up.sql", "CREATE TABLE notes (body text NOT NULL);"),
    ///     ("steps/0001_notes/down.sql", "DROP TABLE notes;"),
    /// ]);
    /// assert_eq!(notes.steps()?[0].name(), "0001_notes");
    /// # Ok::<(), lastro_migration::Error>(())
    /// ```
    pub fn new(name: &str, files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let files: BTreeMap<String, String> =
            files.into_iter().map(|(path, text)| (path.as_ref().into(), files::clean(text.as_ref()))).collect();
        Self {
            name: name.into(),
            steps: Arc::new(step::assemble(&files)),
            files: Arc::new(files),
            schema: None,
            folder: None,
        }
    }

    /// What [`history!`] expands to.
    #[doc(hidden)]
    pub fn embedded(name: &str, steps: &Dir, sql: &Dir, snapshot: &str) -> Self {
        let mut files = files::embedded("steps", steps);
        files.extend(files::embedded("sql", sql));
        files.push((files::SNAPSHOT.into(), snapshot.into()));
        Self::new(name, files)
    }

    /// Names the function that gives the entities' schema.
    pub fn with_schema(mut self, schema: fn() -> &'static Schema) -> Self {
        self.schema = Some(schema);
        self
    }

    /// Names the migration crate's folder, which holds `steps/` and `snapshot.txt`.
    pub fn with_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// The same history, as its files are on disk now.
    pub fn reread(&self) -> Result<Self> {
        let (Some(folder), Some(sql)) = (self.folder(), self.sql_folder()) else {
            let name = &self.name;
            return Err(Error::Refused(format!("history {name} has no folder to read; name one with `with_folder`")));
        };
        Ok(Self {
            schema: self.schema,
            folder: self.folder.clone(),
            ..Self::new(&self.name, files::read(folder, &sql)?)
        })
    }

    /// The name under which its steps are recorded.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its steps, in order.
    pub fn steps(&self) -> Result<&[Step]> {
        (*self.steps).as_deref().map_err(|problem| Error::InvalidHistory(format!("history {}: {problem}", self.name)))
    }

    /// Every file, as [`History::new`] takes them.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, text)| (&**path, &**text))
    }

    /// The catalogue that a migrated database must have, as text.
    pub fn snapshot(&self) -> &str {
        self.files.get(files::SNAPSHOT).map_or("", String::as_str)
    }

    /// What the entities declare, if it has any.
    pub fn schema(&self) -> Option<&'static Schema> {
        self.schema.map(|schema| schema())
    }

    /// The history that it stands on: Lastro's, unless it is Lastro's.
    pub fn base(&self) -> Option<&'static Self> {
        (self.name != LASTRO).then(Self::backbone)
    }

    /// Its base, if any, and then itself.
    pub fn layers(&self) -> Vec<&Self> {
        self.base().into_iter().chain([self]).collect()
    }

    /// Where `steps/` and `snapshot.txt` were when it was compiled.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// The `sql/` folder beside [`History::folder`].
    pub fn sql_folder(&self) -> Option<PathBuf> {
        Some(self.folder()?.with_file_name("sql"))
    }
}

impl std::fmt::Debug for History {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("History").field("name", &self.name).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_macro_embeds_the_calling_crates_steps_and_the_sql_beside_it() {
        let history = history!("app", lastro_entity::schema);
        assert!(history.files().eq(crate::History::lastro().files()));
        assert_eq!(history.base().map(|base| base.name()), Some("lastro"));
    }
}
