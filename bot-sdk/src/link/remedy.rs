//! What to tell someone who cannot reach an arbiter. Bots and the command line say the same.

use std::io;

use fairply_protocol::{Address, excerpt};
use rustls::{CertificateError, OtherError};

/// What to do about `error`, if TLS itself failed. Trying again would not help.
pub fn tls_remedy(error: &io::Error) -> Option<&'static str> {
    let rustls::Error::InvalidCertificate(cause) = error.get_ref()?.downcast_ref()? else {
        return Some("if the arbiter does not use TLS, write ws:// or http://");
    };
    Some(match cause {
        CertificateError::NotValidForNameContext { presented, .. } if presented.is_empty() => {
            "its certificate names no host, as a common name does not count; its operator must make it again with a \
             subjectAltName, as in `openssl req -addext subjectAltName=DNS:club.example.org`"
        }
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
            "check the host's name, which must be among those in the certificate's subjectAltName"
        }
        CertificateError::Expired
        | CertificateError::ExpiredContext { .. }
        | CertificateError::NotValidYet
        | CertificateError::NotValidYetContext { .. } => {
            "check this machine's date, and otherwise have the operator renew the certificate"
        }
        CertificateError::Other(other) if is_unsupported_version(other) => {
            "its certificate is X.509 version 1; its operator must make it again with a subjectAltName"
        }
        _ => {
            "check the host's name, and for a private or self-signed certificate set FAIRPLY_CA_CERT to the PEM file \
             that signed it"
        }
    })
}

/// rustls has no variant for this error, and passes it on from webpki as it is.
fn is_unsupported_version(error: &OtherError) -> bool {
    matches!(error.0.downcast_ref(), Some(webpki::Error::UnsupportedCertVersion))
}

/// What to do about a redirect to `location`. None is followed, as it could take a token elsewhere or drop a change.
pub fn redirect_remedy(location: Option<&[u8]>) -> String {
    match location {
        Some(target) => {
            let target = excerpt(&String::from_utf8_lossy(target));
            format!("it redirects to {target}, and fairply follows no redirect; give that arbiter's address directly")
        }
        None => "it redirects elsewhere, and fairply follows no redirect; give the arbiter's own address".to_owned(),
    }
}

/// A remark to end an error with, if the environment names a proxy that someone may expect to be used for `address`.
pub fn unused_proxy_note(address: &Address) -> String {
    const VARIABLES: [&str; 6] = [
        "HTTPS_PROXY",
        "https_proxy",
        "HTTP_PROXY",
        "http_proxy",
        "ALL_PROXY",
        "all_proxy",
    ];
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    // The value is not shown, as it may hold a password.
    match VARIABLES.into_iter().find(is_set) {
        Some(name) if !address.is_loopback() => {
            format!(" ({name} is set, but fairply connects directly and never through a proxy)")
        }
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use rustls::{pki_types::CertificateDer, server::ParsedCertificate};

    use super::*;

    /// The error comes from rustls itself, so this fails if rustls and this crate use different versions of webpki.
    #[test]
    fn a_version_1_certificate_has_its_own_remedy() {
        // The outline of a certificate that starts with its serial number, where version 3 has its version.
        let certificate = CertificateDer::from(vec![0x30, 10, 0x30, 3, 2, 1, 1, 0x30, 0, 3, 1, 0]);
        let error = ParsedCertificate::try_from(&certificate).err().unwrap();
        let remedy = tls_remedy(&io::Error::other(error)).unwrap();
        assert!(remedy.contains("X.509 version 1"), "{remedy}");
    }
}
