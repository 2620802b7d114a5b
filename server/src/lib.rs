//! The fairply arbiter (internal).
