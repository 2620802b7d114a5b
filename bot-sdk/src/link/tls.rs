//! Whom a `wss://` connection trusts.

use std::{path::Path, sync::Arc};

use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};
use tokio_tungstenite::{Connector, tungstenite};

use crate::{Error, ErrorKind};

/// Trusts the public authorities, and those in the PEM file `ca_cert`.
pub(super) fn connector(ca_cert: Option<&Path>) -> Result<Connector, Error> {
    let mut roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
    if let Some(path) = ca_cert {
        add_file(&mut roots, path).map_err(|why| {
            let message =
                format!("cannot use the CA certificate {}: {why}; give the path of a PEM file", path.display());
            Error::new(ErrorKind::Settings, message)
        })?;
    }
    // Naming the provider leaves the process-wide default to the program that uses this library.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is small and builds everywhere")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .expect("ring supports the default versions of TLS")
        .with_root_certificates(roots)
        .with_no_client_auth();
    Ok(Connector::Rustls(Arc::new(config)))
}

fn add_file(roots: &mut RootCertStore, path: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let before = roots.len();
    for certificate in CertificateDer::pem_file_iter(path)? {
        roots.add(certificate?)?;
    }
    if roots.len() == before { Err("it holds no certificate".into()) } else { Ok(()) }
}

/// What to do about `error`, if TLS itself failed. Trying again would not help.
pub(super) fn remedy(error: &tungstenite::Error) -> Option<&'static str> {
    let tungstenite::Error::Io(error) = error else { return None };
    Some(match error.get_ref()?.downcast_ref()? {
        rustls::Error::InvalidCertificate(_) => {
            "check the host's name, and if a private authority signed the certificate, set FAIRPLY_CA_CERT to the \
             authority's PEM file"
        }
        _ => "if the arbiter does not use TLS, write ws:// or http://",
    })
}
