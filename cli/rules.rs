//! The flags that set the rules of a tournament.
