//! Reading the arbiter's certificate and key.

use std::{fmt::Display, path::Path, sync::Arc};

use rustls::{
    Error::{InconsistentKeys, InvalidCertificate},
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use tokio_rustls::TlsAcceptor;

use fairply_store::{Error, Result};

use crate::config::Tls;

pub(crate) fn acceptor(Tls { cert, key }: &Tls) -> Result<TlsAcceptor> {
    let chain = read_chain(cert)?;
    let private_key = read_key(key)?;
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is small and builds everywhere"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .and_then(|config| config.with_no_client_auth().with_single_cert(chain, private_key))
        .map_err(|error| unusable(cert, key, &error))?;
    // A ticket arrives just as a client sends its first request, and a client that reads and writes on two threads, as
    // Python's does, can then hang. Bots keep their connections, so resuming one would save little.
    config.send_tls13_tickets = 0;
    Ok(TlsAcceptor::from(Arc::new(config)))
}

fn unreadable(what: &str, path: &Path, why: impl Display) -> Error {
    Error::Unreadable(format!(
        "cannot read the TLS {what} {}: {why}; give a PEM file that holds one",
        path.display()
    ))
}

fn read_chain(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let chain: Vec<_> = CertificateDer::pem_file_iter(path)
        .and_then(Iterator::collect)
        .map_err(|error| unreadable("certificate", path, error))?;
    if chain.is_empty() {
        return Err(unreadable("certificate", path, "there is none in it"));
    }
    Ok(chain)
}

fn read_key(path: &Path) -> Result<PrivateKeyDer<'static>> {
    let pem = std::fs::read(path).map_err(|error| unreadable("key", path, error))?;
    PrivateKeyDer::from_pem_slice(&pem).map_err(|error| {
        // Both kinds of protected key have this word: in the first line, or in a header below it.
        if !String::from_utf8_lossy(&pem).contains("ENCRYPTED") {
            return unreadable("key", path, error);
        }
        let path = path.display();
        Error::Unreadable(format!(
            "the TLS key {path} is encrypted, and fairply asks for no passphrase; write it without one, as in \
             `openssl pkey -in {path} -out plain-key.pem`"
        ))
    })
}

fn unusable(cert: &Path, key: &Path, error: &rustls::Error) -> Error {
    let cert = cert.display();
    let key = key.display();
    Error::Unreadable(match error {
        InconsistentKeys(_) => format!("{key} is not the key of {cert}; check that they belong together"),
        InvalidCertificate(why) => format!(
            "cannot use the TLS certificate {cert} ({why}); it must be X.509 version 3, not version 1, so make it \
             again with a subjectAltName, which `openssl x509 -req` takes from -extfile"
        ),
        _ => format!("cannot use the TLS key {key} ({error}); give an RSA key of 2048 to 4096 bits, ECDSA or Ed25519"),
    })
}
