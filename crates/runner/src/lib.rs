//! Plans Proofmark runs, supervises workers and times frames.
