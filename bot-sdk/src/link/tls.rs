//! Which certificates a connection to an arbiter trusts.

use std::{path::Path, sync::Arc};

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};

use crate::error::{Error, ErrorKind};

/// The TLS settings for any connection to an arbiter. They trust the public authorities, and the certificates in the
/// PEM file `ca_cert`.
pub fn tls_config(ca_cert: Option<&Path>) -> Result<Arc<ClientConfig>, Error> {
    let mut roots = RootCertStore {
        roots: webpki_roots::TLS_SERVER_ROOTS.to_vec(),
    };
    let given = match ca_cert {
        Some(path) => add_file(&mut roots, path).map_err(|why| {
            let message = format!(
                "cannot use the CA certificate {}: {why}; give the path of a PEM file",
                path.display()
            );
            Error::new(ErrorKind::Settings, message)
        })?,
        None => Vec::new(),
    };
    // Naming the provider leaves the process-wide default to the program that uses this library.
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is small and builds everywhere"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let standard = WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone()).build();
    let verifier = Verifier {
        standard: standard.expect("there are roots, and no revocation lists"),
        given,
    };
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .expect("ring supports the default versions of TLS")
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    Ok(Arc::new(config))
}

/// Adds the certificates of a PEM file to `roots`, and returns them.
fn add_file(
    roots: &mut RootCertStore,
    path: &Path,
) -> Result<Vec<CertificateDer<'static>>, Box<dyn std::error::Error>> {
    let certificates = CertificateDer::pem_file_iter(path)?.collect::<Result<Vec<_>, _>>()?;
    if certificates.is_empty() {
        return Err("it holds no certificate".into());
    }
    for certificate in &certificates {
        roots.add(certificate.clone())?;
    }
    Ok(certificates)
}

/// The usual checks, with one exception. `openssl req -x509` marks a self-signed certificate as an authority's, and
/// those checks refuse a server that presents one. It is accepted if it is, byte for byte, one that the user gave.
#[derive(Debug)]
struct Verifier {
    standard: Arc<WebPkiServerVerifier>,
    given: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match self
            .standard
            .verify_server_cert(presented, intermediates, name, ocsp_response, now)
        {
            // The dates are checked before this refusal, and have errors of their own. The name is checked after it.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_))) if self.given.contains(presented) => {
                verify_server_name(&ParsedCertificate::try_from(presented)?, name)
                    .map(|()| ServerCertVerified::assertion())
            }
            result => result,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.standard.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.standard.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.standard.supported_verify_schemes()
    }
}
