//! End-to-end tests of the `proofmark` program on real drivers. They need Mesa's software drivers
//! and the Khronos validation layer, and fail without them.

mod comparing;
mod faults;
mod folders;
mod harness;
mod images;
mod input;
mod interruptions;
mod own_files;
mod running;
mod selftest;
mod text;
