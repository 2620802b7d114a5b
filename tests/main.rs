//! Tests of the real binary, over real sockets and files. They are one program, so that they are linked once.

mod arbiter;
#[cfg(unix)]
mod engines;
mod formats;
mod imports;
mod lab;
#[cfg(unix)]
mod own_games;
mod parsers;
mod programs;
mod proxy;
mod released;
mod sokoban;
mod starters;
#[cfg(target_os = "linux")]
mod submissions;
mod support;
mod web;
