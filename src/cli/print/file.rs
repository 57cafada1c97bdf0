//! Writes to standard output, or to a file that gets its name only once it is whole.

use std::io::{self, Write};
use std::{fs, path::Path};

use anyhow::{Context, Result};

use super::output::failure;

pub(in crate::cli) fn write_whole(
    path: Option<&Path>,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let Some(path) = path.filter(|path| path.as_os_str() != "-") else {
        return write(&mut io::stdout().lock())
            .map_err(|error| error.downcast().map_or_else(|other| other, failure));
    };
    let cannot = || format!("cannot write {}", path.display());
    let write = |out: &mut dyn Write| match write(out) {
        Err(error) if error.is::<io::Error>() => Err(error.context(cannot())),
        other => other,
    };
    // A device or a pipe must not be replaced, and neither must a link.
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return write(&mut fs::File::create(path).with_context(cannot)?);
    }
    let target = path
        .canonicalize()
        .unwrap_or_else(|_| Path::new(".").join(path));
    // Unlike a temporary file, one in a temporary folder gets the usual permissions.
    let folder =
        tempfile::tempdir_in(target.parent().with_context(cannot)?).with_context(cannot)?;
    let partial = folder.path().join("partial");
    write(&mut fs::File::create(&partial).with_context(cannot)?)?;
    if let Ok(older) = target.metadata() {
        fs::set_permissions(&partial, older.permissions()).with_context(cannot)?;
    }
    fs::rename(partial, target).with_context(cannot)
}
