//! `game-analyzer serve`, and its settings.

mod logs;
mod signals;
mod traces;

use std::{num::NonZero, path::PathBuf, time::Duration};

use anyhow::ensure;
use bytesize::ByteSize;
use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use http::{HeaderValue, Uri};
use tracing::Level;

use self::logs::LogFormat;
use crate::native::heap;
use crate::server::{Address, Config, Cors, TlsFiles, resources};
use crate::service::{self, Analyzer};

#[derive(clap::Args)]
pub(super) struct Serve {
    /// Where to listen: localhost:PORT, :PORT for every interface, IP:PORT or unix:PATH; may be repeated
    #[arg(
        long,
        env = "GAME_ANALYZER_LISTEN",
        value_name = "ADDR",
        value_delimiter = ',',
        default_value = "localhost:50051"
    )]
    listen: Vec<Address>,
    /// The most numbers in one request message
    #[arg(
        long,
        env = "GAME_ANALYZER_MAX_NUMBERS",
        value_name = "N",
        default_value_t = service::DEFAULT_MAX_NUMBERS
    )]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(service::MAX_NUMBERS))]
    max_numbers: usize,
    /// The memory for all requests in flight [default: 2GiB, or what fits the process's memory limit]
    #[arg(long, env = "GAME_ANALYZER_MEMORY_BUDGET", value_name = "SIZE", value_parser = budget)]
    memory_budget: Option<usize>,
    /// How long a call may queue for memory or for a compute slot
    #[arg(long, env = "GAME_ANALYZER_MAX_WAIT", value_name = "TIME", default_value = "30s", value_parser = duration)]
    max_wait: Duration,
    /// The most open connections [default: one for each 512KiB of the budget, and at least 256]
    #[arg(long, env = "GAME_ANALYZER_MAX_CONNECTIONS", value_name = "N")]
    max_connections: Option<NonZero<usize>>,
    /// Ask clients to connect anew after this long, give or take a tenth, so that they find new replicas
    #[arg(long, env = "GAME_ANALYZER_MAX_CONNECTION_AGE", value_name = "TIME", value_parser = positive_duration)]
    max_connection_age: Option<Duration>,
    /// How long an HTTP/1.1 connection may be idle between two requests [default: 75s, or twice --stall-timeout and 2s if that is less]
    #[arg(long, env = "GAME_ANALYZER_IDLE_TIMEOUT", value_name = "TIME", value_parser = positive_duration)]
    idle_timeout: Option<Duration>,
    /// How long running calls may go on after SIGTERM or SIGINT
    #[arg(long, env = "GAME_ANALYZER_SHUTDOWN_GRACE", value_name = "TIME", default_value = "10s", value_parser = duration)]
    shutdown_grace: Duration,
    /// How long an upload or a reader may make no progress [default: 60s for an upload, and for a reader until its memory is needed]
    #[arg(long, env = "GAME_ANALYZER_STALL_TIMEOUT", value_name = "TIME", value_parser = positive_duration)]
    stall_timeout: Option<Duration>,
    /// Serve Prometheus metrics at /metrics on this address, in a form of --listen
    #[arg(long, env = "GAME_ANALYZER_METRICS_LISTEN", value_name = "ADDR")]
    metrics_listen: Option<Address>,
    /// Serve TLS with this PEM certificate chain
    #[arg(
        long,
        env = "GAME_ANALYZER_TLS_CERT",
        value_name = "FILE",
        requires = "tls_key"
    )]
    tls_cert: Option<PathBuf>,
    /// The PEM private key of --tls-cert
    #[arg(
        long,
        env = "GAME_ANALYZER_TLS_KEY",
        value_name = "FILE",
        requires = "tls_cert"
    )]
    tls_key: Option<PathBuf>,
    /// Require client certificates signed by this PEM authority
    #[arg(
        long,
        env = "GAME_ANALYZER_TLS_CLIENT_CA",
        value_name = "FILE",
        requires = "tls_cert"
    )]
    tls_client_ca: Option<PathBuf>,
    /// Require one of the bearer tokens in this file, one to a line
    #[arg(long, env = "GAME_ANALYZER_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Let the pages of this site call the server, as in `https://example.com`, or * for any; may be repeated
    #[arg(long, env = "GAME_ANALYZER_CORS_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    cors_origin: Vec<HeaderValue>,
    /// Let the sites named by --cors-origin send cookies, as a proxy's login may need
    #[arg(long, env = "GAME_ANALYZER_CORS_CREDENTIALS", value_parser = BoolishValueParser::new())]
    cors_credentials: bool,
    /// Serve nothing but gRPC: no HTTP/1.1, Connect, gRPC-Web, /healthz or analysis board
    #[arg(long, env = "GAME_ANALYZER_GRPC_ONLY", value_parser = BoolishValueParser::new())]
    grpc_only: bool,
    /// The form of the log on standard error
    #[arg(
        long,
        env = "GAME_ANALYZER_LOG_FORMAT",
        value_name = "FORMAT",
        default_value = "text"
    )]
    log_format: LogFormat,
    /// error, warn, info, debug, which also logs calls that succeed, or trace, which also logs admissions
    #[arg(
        long,
        env = "GAME_ANALYZER_LOG_LEVEL",
        value_name = "LEVEL",
        default_value = "info"
    )]
    log_level: Level,
}

impl Serve {
    pub(super) fn run(self) -> anyhow::Result<()> {
        heap::return_freed_memory();
        let runtime = tokio::runtime::Runtime::new()?;
        let result = runtime.block_on(async {
            let _flush_at_exit = logs::start(self.log_format, self.log_level);
            resources::raise_file_limit();
            signals::serve_until_signalled(self.config()?).await
        });
        // Work that is still winding down must not delay the exit.
        runtime.shutdown_background();
        result
    }

    fn config(self) -> anyhow::Result<Config> {
        let tls = (self.tls_cert.zip(self.tls_key)).map(|(chain, key)| TlsFiles {
            chain,
            key,
            client_authority: self.tls_client_ca,
        });
        let cors = Cors {
            sites: self.cors_origin,
            credentials: self.cors_credentials,
        };
        let names_sites = !cors.sites.is_empty() && !cors.allows_any();
        ensure!(
            !cors.credentials || names_sites,
            "--cors-credentials needs sites that --cors-origin names, and never takes *"
        );
        ensure!(
            !self.grpc_only || cors.sites.is_empty(),
            "--cors-origin is for browsers, which --grpc-only shuts out"
        );
        let budget = resources::memory_budget(self.memory_budget);
        let mut analyzer = Analyzer::builder()
            .max_numbers(self.max_numbers)
            .memory_budget(budget)
            .max_wait(self.max_wait);
        if let Some(timeout) = self.stall_timeout {
            analyzer = analyzer.stall_timeout(timeout);
        }
        Ok(Config {
            analyzer: analyzer.build()?,
            listen: self.listen,
            metrics_listen: self.metrics_listen,
            max_connections: (self.max_connections)
                .map_or(resources::default_max_connections(budget), NonZero::get),
            max_connection_age: self.max_connection_age,
            idle_timeout: self.idle_timeout,
            shutdown_grace: self.shutdown_grace,
            tls,
            token_file: self.token_file,
            is_grpc_only: self.grpc_only,
            cors,
        })
    }
}

/// As browsers send it, since the two are compared byte by byte.
fn origin(text: &str) -> Result<HeaderValue, &'static str> {
    let text = text.strip_suffix('/').unwrap_or(text).to_ascii_lowercase();
    let as_sent = text.parse().ok().and_then(|uri: Uri| {
        let (scheme, host) = (uri.scheme_str()?, uri.host()?);
        Some(match (scheme, uri.port_u16()) {
            (_, None) | ("http", Some(80)) | ("https", Some(443)) => format!("{scheme}://{host}"),
            (_, Some(port)) => format!("{scheme}://{host}:{port}"),
        })
    });
    let is_valid = text == "*" || as_sent.is_some_and(|it| it == text && !it.contains('*'));
    let origin = HeaderValue::try_from(text).ok().filter(|_| is_valid);
    origin.ok_or("it must be * or as in https://example.com:8443, with no path and no default port")
}

fn budget(text: &str) -> Result<usize, String> {
    let size: ByteSize = text.parse()?;
    let bytes = Some(size.as_u64()).filter(|bytes| service::MEMORY_BUDGET.contains(bytes));
    let bytes = bytes.and_then(|bytes| usize::try_from(bytes).ok());
    bytes.ok_or_else(|| "it must be from 1MiB to 1024TiB".to_owned())
}

fn duration(text: &str) -> Result<Duration, String> {
    let duration = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    if duration > service::MAX_DURATION {
        return Err("it must be at most 365 days".to_owned());
    }
    Ok(duration)
}

fn positive_duration(text: &str) -> Result<Duration, String> {
    let positive = Some(duration(text)?).filter(|duration| !duration.is_zero());
    positive.ok_or_else(|| "it must be more than zero".to_owned())
}
