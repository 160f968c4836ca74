//! End-to-end tests of the `proofmark` program on real drivers. They need Mesa's software drivers,
//! the Khronos validation layer and Chromium, and fail without them.

mod bounding;
mod browser;
mod comparing;
#[cfg(feature = "window")]
mod desktop;
mod faults;
mod folders;
mod hardware;
mod harness;
mod images;
mod input;
mod interruptions;
mod manual;
mod naga;
mod no_reference;
mod own_files;
mod page;
mod ranking;
mod recipes;
mod running;
mod selftest;
mod text;
mod unchecked;
#[cfg(feature = "window")]
mod window;
