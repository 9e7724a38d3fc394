//! The parts of a definition. They are read from its text, so a snapshot tells as much as a database.

use super::{Kind, Object, text};

/// Where a column's value comes from when a write gives none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fill<'a> {
    Nothing,
    Default(&'a str),
    /// `ALWAYS` or `BY DEFAULT`.
    Identity(&'a str),
    /// The expression in its parentheses, then `STORED` or `VIRTUAL`.
    Generated(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Column<'a> {
    /// With its collation, if that is not the database's.
    pub data_type: &'a str,
    pub not_null: bool,
    pub fill: Fill<'a>,
}

impl<'a> Column<'a> {
    pub fn of(object: &'a Object) -> Self {
        let definition = object.definition.as_str();
        let (head, fill) = if let Some((head, how)) = text::split_once(definition, " GENERATED ") {
            match how.strip_suffix(" AS IDENTITY") {
                Some(when) => (head, Fill::Identity(when)),
                None => (head, Fill::Generated(how.trim_start_matches("ALWAYS AS "))),
            }
        } else if let Some((head, value)) = text::split_once(definition, " DEFAULT ") {
            (head, Fill::Default(value))
        } else {
            (definition, Fill::Nothing)
        };
        let without_null = head.strip_suffix(" NOT NULL");
        Self { data_type: without_null.unwrap_or(head), not_null: without_null.is_some(), fill }
    }

    pub fn is_generated(&self) -> bool {
        matches!(self.fill, Fill::Generated(_))
    }

    /// Whether an INSERT that leaves it out is refused.
    pub fn is_required(&self) -> bool {
        self.not_null && self.fill == Fill::Nothing
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ForeignKey<'a> {
    pub columns: Vec<&'a str>,
    pub target: &'a str,
    pub target_columns: Vec<&'a str>,
    /// What follows the target: the match type, the actions and when it is checked.
    pub options: &'a str,
}

impl<'a> ForeignKey<'a> {
    pub fn of(kind: Kind, object: &'a Object) -> Option<Self> {
        let (_, columns, rest) = text::group(&object.definition).filter(|_| kind == Kind::ForeignKey)?;
        let (target, target_columns, options) = text::group(rest.strip_prefix(" REFERENCES ")?)?;
        Some(Self {
            columns: text::split(columns, ", "),
            target,
            target_columns: text::split(target_columns, ", "),
            options,
        })
    }

    /// Whether a change to the parent writes to the child.
    pub fn has_action(&self) -> bool {
        ["CASCADE", "SET"].iter().any(|action| text::mentions(self.options, action))
    }
}

/// An index, or a constraint that an index keeps.
#[derive(Clone, Debug)]
pub(crate) struct Indexed<'a> {
    pub unique: bool,
    pub nulls_collide: bool,
    /// Each column or expression, without its ordering or operator class.
    pub elements: Vec<&'a str>,
    /// For an EXCLUDE, the operator of each element.
    pub operators: Vec<&'a str>,
    pub predicate: Option<&'a str>,
}

impl<'a> Indexed<'a> {
    pub fn of(kind: Kind, object: &'a Object) -> Option<Self> {
        let unique = match kind {
            Kind::PrimaryKey | Kind::Unique => true,
            Kind::Index => object.definition.starts_with("CREATE UNIQUE "),
            Kind::Exclusion => false,
            _ => return None,
        };
        let (before, list, after) = text::group(&object.definition)?;
        let items = text::split(list, ", ");
        Some(Self {
            unique,
            nulls_collide: [before, after].iter().any(|part| text::split_once(part, " NULLS NOT DISTINCT").is_some()),
            elements: items.iter().map(|item| text::split(item, " ")[0]).collect(),
            operators: items.iter().filter_map(|item| Some(text::split_once(item, " WITH ")?.1)).collect(),
            predicate: text::split_once(after, " WHERE ").map(|(_, rest)| text::split(rest, " DEFERRABLE")[0]),
        })
    }

    /// Whether it is made of these columns and no others, in any order.
    pub fn is_on(&self, columns: &[&str]) -> bool {
        self.elements.len() == columns.len() && columns.iter().all(|column| self.elements.contains(column))
    }
}

/// The function that a trigger's definition calls, and the arguments.
pub(crate) fn trigger_call(definition: &str) -> Option<(&str, &str)> {
    let (function, arguments, _) = text::group(text::split_once(definition, " EXECUTE FUNCTION ")?.1)?;
    Some((function, arguments))
}
