//! Unix sockets, and their files.

use std::os::unix::{fs::FileTypeExt, net};
use std::{fs, io, path::Path};

use futures_util::{StreamExt, stream::BoxStream};
use tokio::net::{UnixListener, UnixStream};

use super::socket::{Accepted, Transport};

impl Transport for UnixStream {}

/// The file is removed with the stream, and before the socket closes: until then no successor can have made it anew.
pub(super) fn listen(path: &Path) -> io::Result<BoxStream<'static, io::Result<Accepted>>> {
    if is_abandoned(path) {
        fs::remove_file(path)?;
    }
    let bound = scopeguard::guard(UnixListener::bind(path)?, {
        let path = path.to_owned();
        move |_listener| _ = fs::remove_file(path)
    });
    let accepted = futures_util::stream::unfold(bound, async |bound| {
        let stream = bound.accept().await;
        Some((stream.map(|(it, _)| (Box::new(it) as _, None)), bound))
    });
    Ok(accepted.boxed())
}

/// As after a server that was killed.
fn is_abandoned(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|file| file.file_type().is_socket())
        && net::UnixStream::connect(path)
            .is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
}
