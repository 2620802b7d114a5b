//! The version of the protocol.

/// The version of the protocol that `hello` and `welcome` carry.
pub const PROTOCOL: u32 = 1;
