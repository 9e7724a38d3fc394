//! The part of a sidecar file that `generate` writes. All that stands outside it is the author's, and is kept.

const START: &str = "-- Drafted by `generate` from the entities, down to the closing line.";
const END: &str = "-- End of what was drafted.";

/// The file without its drafted part.
pub(super) fn hand_written(file: &str) -> String {
    let parts = match file.split_once(START) {
        Some((before, rest)) => [before, rest.split_once(END).map_or(rest, |(_, after)| after)],
        None => [file, ""],
    };
    let parts: Vec<_> = parts.into_iter().map(str::trim).filter(|part| !part.is_empty()).collect();
    parts.join("\n\n")
}

/// The whole file, or `None` if there is nothing to put in it.
pub(super) fn compose(hand_written: &str, drafts: &[String]) -> Option<String> {
    let drafted = format!("{START}\n\n{}\n\n{END}\n", drafts.join("\n\n"));
    match (hand_written, drafts) {
        ("", []) => None,
        ("", _) => Some(drafted),
        (_, []) => Some(format!("{hand_written}\n")),
        _ => Some(format!("{hand_written}\n\n{drafted}")),
    }
}
