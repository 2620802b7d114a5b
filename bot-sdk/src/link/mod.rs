//! Connections to an arbiter. Public only for fairply's own use: no part of the SDK's stable API.

mod dialer;
mod random;
mod remedy;
mod socket;
mod stdio;
mod tls;
mod transport;

pub use dialer::{Dialer, permanent_refusal};
pub use random::new_instance;
pub use remedy::{redirect_remedy, tls_remedy, unused_proxy_note};
pub use socket::Socket;
pub(crate) use stdio::Stdio;
pub use tls::tls_config;
pub(crate) use transport::Transport;
