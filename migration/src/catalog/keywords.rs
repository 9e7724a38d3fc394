//! One spelling for the names that only newer servers put in quotes, since they became keywords after version 15.

use super::text;

/// These are always quoted. As keywords, the server prints them in capitals.
const QUOTED: [&str; 12] = [
    "json_array",
    "json_arrayagg",
    "json_exists",
    "json_object",
    "json_objectagg",
    "json_query",
    "json_scalar",
    "json_serialize",
    "json_table",
    "json_value",
    "merge_action",
    "system_user",
];

/// The same SQL, spelled as every supported server accepts it.
///
/// `json` is also a type, which no server quotes. So it is quoted only where SQL needs that: as a parameter's name.
pub(crate) fn respell(sql: String) -> String {
    if !["json", "merge_action", "system_user"].iter().any(|word| sql.contains(word)) {
        return sql;
    }
    let is_function = sql.starts_with("CREATE OR REPLACE ");
    let mut respelled = String::with_capacity(sql.len());
    for (at, token) in text::tokens(&sql) {
        let after = &sql[at + token.len()..];
        let names_parameter = is_function && after.starts_with(' ') && !after.starts_with(" DEFAULT ");
        match token {
            "json" | "\"json\"" if names_parameter => respelled.push_str("\"json\""),
            "\"json\"" => respelled.push_str("json"),
            _ if QUOTED.contains(&token) => respelled.extend(["\"", token, "\""]),
            _ => respelled.push_str(token),
        }
    }
    respelled
}
