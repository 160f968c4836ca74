//! Terminal, HTML and JUnit reports from saved Proofmark results.
