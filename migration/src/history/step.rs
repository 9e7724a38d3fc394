//! One step of a history, and the rules for its files.

use std::collections::BTreeMap;

use lastro_entity::declare::SidecarFile;

use super::statements::{self, Statement};
use crate::digest::digest;

/// The files that a step's own folder may hold.
const STEP_FILES: [&str; 3] = ["up.sql", "down.sql", "functions.sql"];

/// The first line of an `up.sql` or `down.sql` that must run outside a transaction.
const NO_TRANSACTION: &str = "-- lastro: no transaction";

/// One file of SQL.
#[derive(Debug, Clone)]
pub struct Script {
    path: String,
    sql: String,
}

impl Script {
    /// Its path in the history, such as `sql/0001_tenancy/triggers.sql`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its text.
    pub fn sql(&self) -> &str {
        &self.sql
    }

    /// False if its first line is `-- lastro: no transaction`.
    pub fn in_transaction(&self) -> bool {
        let letters = |line: &str| line.replace(char::is_whitespace, "").to_lowercase();
        self.sql.trim_start().lines().next().map(letters) != Some(letters(NO_TRANSACTION))
    }

    pub(crate) fn statements(&self) -> Vec<Statement<'_>> {
        statements::split(&self.sql)
    }

    pub(crate) fn new(path: &str, sql: &str) -> Result<Self, String> {
        if sql.contains([char::REPLACEMENT_CHARACTER, '\0']) {
            return Err(format!("{path} is not UTF-8; save it again as UTF-8"));
        }
        if let Some(statement) = statements::split(sql).iter().find(|it| it.controls_transaction()) {
            return Err(format!(
                "{path}:{}: a step may not begin or end a transaction; remove that statement, \
                 and if the step cannot run in one, make `{NO_TRANSACTION}` its first line",
                statement.line
            ));
        }
        Ok(Self { path: path.into(), sql: sql.into() })
    }
}

/// A numbered change to the schema: `up.sql`, then its files in `sql/`, then `functions.sql`.
#[derive(Debug, Clone)]
pub struct Step {
    name: String,
    up: Script,
    down: Option<Script>,
    sidecar: Vec<Script>,
    functions: Option<Script>,
    checksum: String,
}

impl Step {
    /// Its folder's name, such as `0001_tenancy`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its `up.sql`.
    pub fn up(&self) -> &Script {
        &self.up
    }

    /// Its `down.sql`. A step without one cannot be reverted.
    pub fn down(&self) -> Option<&Script> {
        self.down.as_ref()
    }

    /// Its files in `sql/`, in the order in which they run.
    pub fn sidecar(&self) -> &[Script] {
        &self.sidecar
    }

    /// Its `functions.sql`: hand-written functions that guard nothing, and so have no place in `sql/`.
    pub fn functions(&self) -> Option<&Script> {
        self.functions.as_ref()
    }

    /// The SHA-256 of all that applies it. `down.sql` is left out, so that it can be mended.
    pub fn checksum(&self) -> &str {
        &self.checksum
    }

    fn new(name: &str, files: &BTreeMap<String, String>) -> Result<Self, String> {
        let script = |path: String| files.get(&path).map(|sql| Script::new(&path, sql));
        let up = script(format!("steps/{name}/up.sql"))
            .ok_or_else(|| format!("steps/{name} has no up.sql; write one, or remove the folder"))??;
        let down = script(format!("steps/{name}/down.sql")).transpose()?;
        let sidecar: Vec<Script> = SidecarFile::ALL
            .iter()
            .filter_map(|file| script(format!("sql/{name}/{}", file.file_name())))
            .collect::<Result<_, _>>()?;
        let functions = script(format!("steps/{name}/functions.sql")).transpose()?;
        let scripts = [&up].into_iter().chain(&sidecar).chain(&functions);
        let checksum = digest(scripts.flat_map(|script| [script.path(), script.sql().trim_end()]));
        Ok(Self { name: name.into(), up, down, sidecar, functions, checksum })
    }
}

/// Sorts files into steps, or says what is wrong with them.
pub(super) fn assemble(files: &BTreeMap<String, String>) -> Result<Vec<Step>, String> {
    let sidecar_files = SidecarFile::ALL.map(SidecarFile::file_name);
    let (mut steps, mut sidecars) = (Vec::new(), Vec::new());
    for path in files.keys().filter(|path| *path != super::files::SNAPSHOT) {
        let (folders, allowed, folder, file) = match path.split('/').collect::<Vec<_>>()[..] {
            ["steps", folder, file] => (&mut steps, &STEP_FILES[..], folder, file),
            ["sql", folder, file] => (&mut sidecars, &sidecar_files[..], folder, file),
            _ => {
                return Err(format!("{path} is in neither steps/NNNN_name/ nor sql/NNNN_name/"));
            }
        };
        if !is_step_name(folder) {
            return Err(format!("{path}: name the folder like 0001_tickets: four digits, `_`, a name"));
        }
        if !allowed.contains(&file) {
            let allowed = allowed.join(", ");
            return Err(format!("{path} would never run; that folder may hold only {allowed}"));
        }
        folders.push(folder);
    }
    steps.dedup();
    if let Some(pair) = steps.windows(2).find(|pair| pair[0][..4] == pair[1][..4]) {
        return Err(format!(
            "steps {} and {} have the same number; renumber the one that was never deployed",
            pair[0], pair[1]
        ));
    }
    // A folder past the last step is a draft, which waits for `generate` to write its step.
    let last = steps.last().map_or("", |name| &name[..4]);
    if let Some(stray) = sidecars.iter().find(|name| &name[..4] <= last && !steps.contains(name)) {
        return Err(format!("sql/{stray} would never run; give it the name of its folder in steps/"));
    }
    steps.into_iter().map(|name| Step::new(name, files)).collect()
}

fn is_step_name(name: &str) -> bool {
    name.split_once('_').is_some_and(|(number, words)| {
        number.len() == 4 && number.bytes().all(|digit| digit.is_ascii_digit()) && !words.is_empty()
    })
}
