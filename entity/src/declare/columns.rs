//! Reads an entity's columns. Each stock attribute is honoured or refused, never dropped.

use sea_orm::sea_query::{ColumnType, Expr, StringLen};
use sea_orm::{
    ActiveModelTrait, ColumnDef, ColumnTrait, IdenStatic, Iterable, PrimaryKeyToColumn, PrimaryKeyTrait, Value,
};

use super::entry::Body;
use super::rules::{Draft, names};
use super::{Field, Rule, RuleKind, Rules, Table, ddl};

/// The start of the transaction, for `#[sea_orm(default_expr = "now()")]`.
pub fn now() -> Expr {
    Expr::cust("now()")
}

/// Stock attributes that have no place here, each with what to do instead.
const REFUSED: [(&str, &str); 4] = [
    ("unique_key", "declare the key with `t.unique`"),
    ("extra", "declare it with `t.check` or `t.generated`"),
    ("comment", "write a doc comment"),
    ("renamed_from", "rename the column in a hand-written step"),
];

impl<E: Table> Rules<E> {
    pub(super) fn read_columns(&mut self) {
        let key = names(E::PrimaryKey::iter().map(PrimaryKeyToColumn::into_column));
        let identity = key.len() == 1 && E::PrimaryKey::auto_increment();
        for column in E::Column::iter() {
            let (name, def) = (column.as_str(), column.def());
            self.table.read_column(name, &def, identity && key[0] == name);
            if refuses_junk::<E>(column, &def) {
                self.table.narrow.push(name.to_owned());
            }
        }
        if E::default().comment().is_some() {
            self.table.faults.push("the table's `comment` would be ignored: write a doc comment".into());
        }
        let sentence = format!("({}) identifies a row", key.join(", "));
        let rule = Rule::routine(format!("{}_pkey", self.table.name.table), sentence);
        self.table.add(rule, RuleKind::PrimaryKey, key, Body::KEY);
    }
}

impl Draft {
    fn read_column(&mut self, name: &str, def: &ColumnDef, identity: bool) {
        // SeaORM has no getters for these attributes.
        let attributes = format!("{def:?}");
        for (attribute, repair) in REFUSED {
            if attributes.contains(&format!(" {attribute}: Some(")) {
                self.faults.push(format!("`{attribute}` on `{name}` would be ignored: {repair}"));
            }
        }
        let sql_type = storage_type(def.get_column_type()).unwrap_or_else(|repair| {
            self.faults.push(format!("`{name}` {repair}"));
            ColumnType::Text
        });
        let counts = matches!(sql_type, ColumnType::SmallInteger | ColumnType::Integer | ColumnType::BigInteger);
        if identity && (!counts || def.get_column_default().is_some()) {
            self.faults.push(format!(
                "`{name}` cannot be an identity, which is an integer with no default: give it `auto_increment = false`"
            ));
        }
        let stamp = (name == "created_at").then(now);
        self.columns.push(Field {
            name: name.to_owned(),
            sql_type: ddl::column_type(&sql_type),
            nullable: def.is_null(),
            identity,
            default: def.get_column_default().or(stamp.as_ref()).map(ddl::expression),
            generated: None,
        });
        let columns = vec![name.to_owned()];
        if def.is_unique() {
            let sentence = format!("no two rows have the same `{name}`");
            self.add_routine(name, sentence, RuleKind::Unique, columns, Body::KEY);
        } else if def.clone().indexed() == *def {
            self.add_routine(name, format!("finds rows by `{name}`"), RuleKind::Index, columns, Body::KEY);
        }
    }
}

fn storage_type(declared: &ColumnType) -> Result<ColumnType, &'static str> {
    match declared {
        ColumnType::String(StringLen::N(_)) | ColumnType::Char(_) => {
            Err("has a length in its type: make it a plain String, with `t.max_length`")
        }
        ColumnType::Enum { .. } => {
            Err("is a native enum: give it `db_type = \"Text\"` and declare it with `t.text_enum`")
        }
        ColumnType::Year => Err("has a type that PostgreSQL lacks: use an integer"),
        ColumnType::String(_) => Ok(ColumnType::Text),
        ColumnType::Json => Ok(ColumnType::JsonBinary),
        ColumnType::Array(element) => Ok(ColumnType::Array(storage_type(element)?.into())),
        other => Ok(other.clone()),
    }
}

/// An enum's column looks like any other; what gives it away is that its field refuses a value
/// which the column would store.
fn refuses_junk<E: Table>(column: E::Column, def: &ColumnDef) -> bool {
    let junk: Value = match def.get_column_type() {
        ColumnType::Text | ColumnType::String(_) => "no enum has this variant".into(),
        ColumnType::SmallInteger => i16::MIN.into(),
        ColumnType::Integer => i32::MIN.into(),
        ColumnType::BigInteger => i64::MIN.into(),
        _ => return false,
    };
    <E::ActiveModel as ActiveModelTrait>::default().try_set(column, junk).is_err()
}
