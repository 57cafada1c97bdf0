//! A certificate authority made for one test.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use tempfile::TempDir;
use tonic::transport::{Certificate, Identity};

/// Holds `ca.pem`, a certificate for loopback in `cert.pem` and `key.pem`, and `tokens`.
pub struct Secrets(TempDir);

pub const TOKENS: [&str; 2] = ["first-s3cret", "second-s3cret"];

impl Secrets {
    pub fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params
            .distinguished_name
            .push(rcgen::DnType::CommonName, "test authority");
        let authority = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let params = CertificateParams::new(["127.0.0.1", "localhost"].map(str::to_owned)).unwrap();
        let secrets = Self(TempDir::new().unwrap());
        for (name, text) in [
            ("ca.pem", authority.pem()),
            (
                "cert.pem",
                params.signed_by(&key, &authority).unwrap().pem(),
            ),
            ("key.pem", key.serialize_pem()),
            ("tokens", TOKENS.join("\r\n\r\n")),
        ] {
            std::fs::write(secrets.path(name), text).unwrap();
        }
        secrets
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    /// `--flag=PATH`.
    pub fn flag(&self, flag: &str, name: &str) -> String {
        format!("--{flag}={}", self.path(name))
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn authority(&self) -> Certificate {
        Certificate::from_pem(self.read("ca.pem"))
    }

    pub fn identity(&self) -> Identity {
        Identity::from_pem(self.read("cert.pem"), self.read("key.pem"))
    }
}
