//! Proofmark's CPU reference: the nominal image and the envelope.
