//! Code that is handed in: its sandbox, its workers, and the ladders and grades that come of it.

mod archives;
mod class;
mod contained;
mod deadline;
mod failures;
mod folders;
mod guides;
mod hosts;
mod languages;
mod uploads;
mod users;
