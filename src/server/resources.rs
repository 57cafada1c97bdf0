//! The limits that the system sets on this process, and the settings that fit them.

use std::{fs, path::Path};

use bytesize::ByteSize;

use crate::service::{DEFAULT_MEMORY_BUDGET, MEMORY_BUDGET};

/// A process needs a quarter more than its budget, and at least this much more.
const MIN_OVERHEAD: u64 = 64 << 20;
/// An eighth of the budget is allowed for connections, at 64 KiB each.
const BUDGET_PER_CONNECTION: usize = 512 << 10;
const MIN_CONNECTIONS: usize = 256;

/// The budget that was asked for, with a warning if it does not fit, or else a default that does.
pub(crate) fn memory_budget(asked: Option<usize>) -> usize {
    let budget = asked.unwrap_or(DEFAULT_MEMORY_BUDGET);
    let cgroup = cgroup_limit(Path::new("/")).map(|limit| (fitting(limit), "the cgroup", limit));
    let Some((fits, source, limit)) = ulimits().chain(cgroup).min() else {
        return budget;
    };
    let fits = fits.max(*MEMORY_BUDGET.start());
    if budget as u64 <= fits {
        return budget;
    }
    let cause = format!("{source} limits memory to {}", ByteSize(limit));
    if asked.is_some() {
        let (asked, fits) = (ByteSize(budget as u64), ByteSize(fits));
        tracing::warn!("{cause}, so a budget of {asked} may end in an abort; {fits} would fit");
        return budget;
    }
    tracing::info!("{cause}, so the budget is {}", ByteSize(fits));
    fits as usize
}

pub(crate) fn default_max_connections(memory_budget: usize) -> usize {
    (memory_budget / BUDGET_PER_CONNECTION).max(MIN_CONNECTIONS)
}

/// The soft limit is often 1,024, for the sake of programs that use `select`.
pub(crate) fn raise_file_limit() {
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!(%error, "cannot raise the limit on open files");
    }
}

fn fitting(limit: u64) -> u64 {
    (limit - limit / 5).min(limit.saturating_sub(MIN_OVERHEAD))
}

/// For each, the budget that fits, its name and its value.
///
/// They count memory that is mapped but never touched, such as stacks and spare capacity.
fn ulimits() -> impl Iterator<Item = (u64, &'static str, u64)> {
    #[cfg(unix)]
    let limits = [
        ("ulimit -d", rlimit::Resource::DATA.get_soft().ok(), 0),
        (
            "ulimit -v",
            rlimit::Resource::AS.get_soft().ok(),
            crate::native::heap::address_space(),
        ),
    ];
    #[cfg(not(unix))]
    let limits = [];
    (limits.into_iter()).filter_map(|(name, limit, taken): (_, Option<u64>, u64)| {
        let left = limit?.saturating_sub(taken);
        Some((fitting(left).min(left / 2), name, limit?))
    })
}

/// The lowest limit on this process's group and those above it, in cgroups of either version.
///
/// A container may see its own group at the top, under a path that names it from outside.
fn cgroup_limit(root: &Path) -> Option<u64> {
    let groups = fs::read_to_string(root.join("proc/self/cgroup")).ok()?;
    let limit = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (mount, file) = match controllers {
            "" => ("sys/fs/cgroup", "memory.max"),
            "memory" => ("sys/fs/cgroup/memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let read = |group| fs::read_to_string(root.join(mount).join(group).join(file)).ok();
        let texts = Path::new(group).ancestors().filter_map(read);
        // Without a limit, the text is "max".
        texts.filter_map(|text| text.trim().parse().ok()).min()
    };
    groups.lines().filter_map(limit).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit_in(groups: &str, files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        let limits = (files.iter()).map(|&(name, text)| (format!("sys/fs/cgroup/{name}"), text));
        for (name, text) in limits.chain([("proc/self/cgroup".to_owned(), groups)]) {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        cgroup_limit(root.path())
    }

    #[test]
    fn the_lowest_limit_of_the_group_and_those_above_it_counts() {
        assert_eq!(limit_in("0::/\n", &[("memory.max", "max\n")]), None);
        assert_eq!(limit_in("0::/\n", &[("memory.max", "512\n")]), Some(512));
        let nested = [
            ("pods/memory.max", "900\n"),
            ("pods/ours/memory.max", "700\n"),
            ("pods/ours/server/memory.max", "max\n"),
            ("pods/other/memory.max", "100\n"),
        ];
        assert_eq!(limit_in("0::/pods/ours/server\n", &nested), Some(700));
        let old = [("memory/memory.limit_in_bytes", "300\n")];
        let groups = "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n0::/\n";
        assert_eq!(limit_in(groups, &old), Some(300));
        assert_eq!(limit_in("", &old), None);
    }

    #[test]
    fn a_fitting_budget_leaves_room_for_the_rest() {
        let in_mib = |limit: u64| fitting(limit << 20) >> 20;
        assert_eq!([2560, 512, 128, 32].map(in_mib), [2048, 409, 64, 0]);
    }
}
