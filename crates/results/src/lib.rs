//! Proofmark's versioned records, CSV files and statistics.
