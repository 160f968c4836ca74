//! Judges images against Proofmark's envelope and explains failures.
