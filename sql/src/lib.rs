//! The SQL sidecar.
