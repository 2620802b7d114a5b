//! The formats that have an entry list and an end. Each is a function of the tournament's state and keeps none of its
//! own, so resuming a tournament is the same code as starting it.

mod contest;
mod gauntlet;
pub(crate) mod knockout;
pub(crate) mod plan;
pub(crate) mod queue;
mod round_robin;
mod swiss;
mod swiss_search;
mod tables;

use plan::Schedule;

use crate::format::Format;

/// The schedule of `format`. A ladder has none: it pairs whoever is there.
pub(crate) fn of(format: Format) -> Option<&'static dyn Schedule> {
    Some(match format {
        Format::RoundRobin => &round_robin::RoundRobin,
        Format::Gauntlet => &gauntlet::Gauntlet,
        Format::Swiss => &swiss::Swiss,
        Format::Knockout => &knockout::Knockout,
        Format::Contest => &contest::Contest,
        Format::Ladder => return None,
    })
}
