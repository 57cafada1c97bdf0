//! Writes to standard output, or to a file that gets its name only once it is whole.

use std::io::{self, Write};
use std::{fs, path::Path, sync::Mutex};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::output::failure;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Holds the file that is being written. Dropping it removes both.
static FOLDER: Mutex<Option<TempDir>> = Mutex::new(None);

/// Removes a file that is not whole, before an exit that drops nothing.
pub(in crate::cli) fn discard_partial() {
    drop(FOLDER.try_lock().map(|mut folder| folder.take()));
}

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
    let links = std::iter::successors(Some(Path::new(".").join(path)), |link| {
        Some(link.with_file_name(link.read_link().ok()?))
    });
    let target = links.take(MAX_LINKS).find(|it| !it.is_symlink());
    let target = (target.context("it has too many symbolic links")).with_context(cannot)?;

    #[cfg(unix)]
    discard_at_signal().with_context(cannot)?;
    let folder = || FOLDER.lock().expect("nothing panics under this lock");
    let _removed = scopeguard::guard((), |()| *folder() = None);
    let (partial, mut file) = {
        // Unlike a temporary file, one in a temporary folder gets the usual permissions.
        let (mut folder, parent) = (folder(), target.parent().with_context(cannot)?);
        let made = folder.insert(tempfile::tempdir_in(parent).with_context(cannot)?);
        let partial = made.path().join("partial");
        let file = create(&partial, target.metadata().ok()).with_context(cannot)?;
        (partial, file)
    };
    write(&mut file)?;
    drop(file);
    let _not_discarded = folder();
    fs::rename(partial, target).with_context(cannot)
}

/// A new file that is at no time more readable than the `older` one, which it is to replace.
#[cfg(unix)]
fn create(path: &Path, older: Option<fs::Metadata>) -> io::Result<fs::File> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};

    let Some(older) = older else {
        return fs::File::create(path);
    };
    let file = (fs::File::options().write(true).create_new(true).mode(0o0)).open(path)?;
    // Only root can keep another's file theirs. What the older group may do is not for a new one.
    _ = fchown(&file, Some(older.uid()), None);
    let mode = match fchown(&file, None, Some(older.gid())) {
        Ok(()) => older.mode(),
        Err(_) => older.mode() & (!0o070 | older.mode() << 3),
    };
    file.set_permissions(fs::Permissions::from_mode(mode))?;
    Ok(file)
}

#[cfg(not(unix))]
fn create(path: &Path, _: Option<fs::Metadata>) -> io::Result<fs::File> {
    fs::File::create(path)
}

/// The process still dies of the signal, so that a shell's loop stops.
#[cfg(unix)]
fn discard_at_signal() -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    let watch = move || {
        for signal in &mut signals {
            let mut folder = FOLDER.lock().expect("nothing panics under this lock");
            *folder = None;
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}
