//! A stable fingerprint of some texts.

use sha2::{Digest, Sha256};

/// The SHA-256 of `parts`, in hexadecimal. Moving text from one part to the next changes it.
pub(crate) fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update(part);
        hash.update([0]);
    }
    format!("{:x}", hash.finalize())
}
