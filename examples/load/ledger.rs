//! What the run saw. It goes to a file, so that it does not count as the library's memory.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};
use std::sync::Mutex;
use std::time::Duration;

use lastro::chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::Result;

#[derive(Serialize, Deserialize)]
pub enum Entry {
    /// A write was acknowledged.
    Acknowledged(Fact),
    /// A deletion of this row began (1), or was refused (-1).
    Deleting(String, i32),
    /// The transport was handed this attempt of this delivery, and took it or did not.
    Handed(i64, uuid::Uuid, bool),
}

/// An SQL condition that must hold from now on, unless one of the rows in `unless` is deleted.
#[derive(Serialize, Deserialize)]
pub struct Fact {
    pub condition: String,
    pub unless: Vec<String>,
}

impl Fact {
    pub fn exists(table: &str, condition: String) -> Self {
        Self { condition: format!("EXISTS (SELECT FROM lastro.{table} WHERE {condition})"), unless: Vec::new() }
    }

    /// With the instant, since a lost row's id may be given out again.
    pub fn row(table: &str, id: impl Into<i64>, column: &str, instant: impl Into<Option<DateTime<Utc>>>) -> Self {
        let instant = instant.into().expect("the write set it").to_rfc3339();
        Self::exists(table, format!("id = {} AND {column} = '{instant}'", id.into()))
    }

    pub fn gone(table: &str, id: impl Into<i64>) -> Self {
        let exists = Self::exists(table, format!("id = {}", id.into()));
        Self { condition: format!("NOT {}", exists.condition), ..exists }
    }

    pub fn unless(mut self, table: &str, id: impl Into<i64>) -> Self {
        self.unless.push(row_name(table, id));
        self
    }
}

fn row_name(table: &str, id: impl Into<i64>) -> String {
    format!("{table} {}", id.into())
}

pub struct Ledger {
    file: Mutex<BufWriter<File>>,
    pub counts: Mutex<BTreeMap<String, u64>>,
    pub slowest: Mutex<Duration>,
}

impl Ledger {
    pub fn new() -> Result<Self> {
        Ok(Self {
            file: Mutex::new(BufWriter::new(tempfile::tempfile()?)),
            counts: Mutex::default(),
            slowest: Mutex::default(),
        })
    }

    pub fn count(&self, what: &str) {
        *self.counts.lock().unwrap().entry(what.to_owned()).or_default() += 1;
    }

    pub fn write(&self, entry: &Entry) {
        let line = serde_json::to_string(entry).expect("an entry is JSON");
        writeln!(self.file.lock().unwrap(), "{line}").expect("the ledger can be written");
    }

    /// Runs a deletion, which excuses what hangs from the row unless it is known to have been refused.
    pub async fn deleting(
        &self,
        table: &str,
        id: i64,
        deletion: impl Future<Output = lastro::Result<()>>,
    ) -> lastro::Result<Fact> {
        self.write(&Entry::Deleting(row_name(table, id), 1));
        let result = deletion.await;
        if result.as_ref().is_err_and(|error| !matches!(error, lastro::Error::Driver(_))) {
            self.write(&Entry::Deleting(row_name(table, id), -1));
        }
        result.map(|()| Fact::gone(table, id))
    }

    pub fn read(&self) -> Result<Vec<Entry>> {
        let mut file = self.file.lock().unwrap();
        file.rewind()?;
        BufReader::new(file.get_ref()).lines().map(|line| Ok(serde_json::from_str(&line?)?)).collect()
    }
}
