//! A client's connections, and which of them takes the next attempt.

use std::sync::{Arc, Mutex};
use std::{io, net::IpAddr, time::Duration};

use futures_util::FutureExt;
use tokio::time::{self, Instant};
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;

use super::connection::{Connection, Dialer, Replica, State, TIMEOUT};

/// A server takes 128 at once, and HAProxy 100. One more would wait for another to end.
const CALLS_ON_A_CONNECTION: usize = 100;
/// While other replicas answer, one that has failed is tried again after this.
const RECONNECT_AFTER: Duration = Duration::from_secs(1);
const LOOK_UP_AFTER: Duration = Duration::from_secs(30);
/// Between two looks at replicas that are connecting.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

/// Its methods take `failed`: the replicas on which a call has failed since its latest pause or progress.
pub(super) struct Replicas(Mutex<Turns>);

struct Turns {
    targets: Vec<Target>,
    turn: usize,
}

/// One of the client's addresses. A name may stand for several replicas.
struct Target {
    dialer: Dialer,
    /// `None` for the only replica, which is reached by the address as it is. Empty until a name has been looked up.
    ips: Vec<Option<IpAddr>>,
    lookup: Option<AbortOnDropHandle<io::Result<Vec<Option<IpAddr>>>>>,
    looked_up_at: Option<Instant>,
    /// Each call holds a clone of its own.
    connections: Vec<Arc<Connection>>,
}

impl Replicas {
    pub(super) fn new(dialers: Vec<Dialer>) -> Self {
        let target = |dialer: Dialer| Target {
            ips: Vec::from_iter(dialer.address.name().is_none().then_some(None)),
            dialer,
            lookup: None,
            looked_up_at: None,
            connections: Vec::new(),
        };
        let targets = dialers.into_iter().map(target).collect();
        Self(Mutex::new(Turns { targets, turn: 0 }))
    }

    /// Waits for one that answers. If all fail, it adds them to `failed`, and gives one that tells why.
    pub(super) async fn choose(
        &self,
        failed: &mut Vec<Replica>,
    ) -> Result<Arc<Connection>, Status> {
        let began = Instant::now();
        while began.elapsed() < TIMEOUT {
            if let Some(chosen) = self.0.lock().unwrap().choose(failed, began) {
                return Ok(chosen);
            }
            time::sleep(LONGEST_WAIT.min(began.elapsed() / 2)).await;
        }
        *failed = self.0.lock().unwrap().all().collect();
        let message = format!("no address answered within {TIMEOUT:?}");
        Err(Status::unavailable(message))
    }

    pub(super) fn has_ready(&self, failed: &[Replica]) -> bool {
        !self.0.lock().unwrap().ready(failed).is_empty()
    }

    pub(super) fn has_untried(&self, failed: &[Replica]) -> bool {
        self.0.lock().unwrap().has_untried(failed)
    }
}

impl Turns {
    /// `None` while all that may yet answer are connecting. The wait `began` then.
    fn choose(&mut self, failed: &mut Vec<Replica>, began: Instant) -> Option<Arc<Connection>> {
        if !self.has_untried(failed) {
            failed.clear();
        }
        let mut found = self.ready(failed);
        if found.is_empty() {
            found = self.connections(failed, |opened_at| opened_at < began);
            let has_no_choice = self.targets.len() == 1 && self.all().count() == 1;
            let is_settled = |it: &Arc<Connection>| match it.state() {
                State::Connecting => false,
                State::Silent | State::Ready => has_no_choice,
                State::Failed => self.targets.iter().all(|it| it.lookup.is_none()),
            };
            if found.is_empty() || !found.iter().all(is_settled) {
                return None;
            }
            *failed = self.all().collect();
        }
        self.turn = self.turn.wrapping_add(1);
        Some(found.swap_remove(self.turn % found.len()))
    }

    fn has_untried(&self, failed: &[Replica]) -> bool {
        self.all().any(|it| !failed.contains(&it))
            || self.targets.iter().any(|it| it.ips.is_empty())
    }

    fn all(&self) -> impl Iterator<Item = Replica> {
        let targets = self.targets.iter().enumerate();
        targets.flat_map(|(index, it)| it.ips.iter().map(move |&ip| (index, ip)))
    }

    fn ready(&mut self, failed: &[Replica]) -> Vec<Arc<Connection>> {
        let mut found = self.connections(failed, |at| at.elapsed() > RECONNECT_AFTER);
        found.retain(|it| it.state() == State::Ready);
        found
    }

    /// One with room for each replica. A failed one is replaced if the time of its opening `is_stale`.
    fn connections(
        &mut self,
        failed: &[Replica],
        is_stale: impl Fn(Instant) -> bool,
    ) -> Vec<Arc<Connection>> {
        for target in &mut self.targets {
            target.refresh(&is_stale);
        }
        let left = Vec::from_iter(self.all().filter(|it| !failed.contains(it)));
        let connection = |replica: Replica| self.targets[replica.0].connection(replica);
        left.into_iter().map(connection).collect()
    }
}

impl Target {
    /// Drops the connections that are of no more use, and looks a name up again if one has failed.
    fn refresh(&mut self, is_stale: impl Fn(Instant) -> bool) {
        if let Some(found) = self.lookup.as_mut().and_then(FutureExt::now_or_never) {
            self.lookup = None;
            match found {
                Ok(Ok(ips)) => self.ips = ips,
                // Connecting by name tells the error.
                _ if self.ips.is_empty() => self.ips.push(None),
                _ => (),
            }
        }
        let count = self.connections.len();
        (self.connections).retain(|it| it.state() != State::Failed || !is_stale(it.opened_at));
        let is_due = self.connections.len() < count
            || (self.looked_up_at).is_none_or(|at| at.elapsed() > LOOK_UP_AFTER);
        (self.connections).retain(|it| self.ips.contains(&it.replica.1));
        if let Some(name) = self.dialer.address.name()
            && is_due
            && self.lookup.is_none()
        {
            let lookup = tokio::spawn(look_up(name.to_owned()));
            self.lookup = Some(AbortOnDropHandle::new(lookup));
            self.looked_up_at = Some(Instant::now());
        }
    }

    fn connection(&mut self, replica: Replica) -> Arc<Connection> {
        let mut own = self.connections.iter().filter(|it| it.replica == replica);
        if let Some(found) = own.find(|it| Arc::strong_count(it) <= CALLS_ON_A_CONNECTION) {
            return Arc::clone(found);
        }
        let opened = Arc::new(Connection::open(self.dialer.clone(), replica));
        self.connections.push(Arc::clone(&opened));
        opened
    }
}

async fn look_up(name: String) -> io::Result<Vec<Option<IpAddr>>> {
    let mut ips = Vec::from_iter(tokio::net::lookup_host((name, 0)).await?.map(|it| it.ip()));
    ips.sort();
    ips.dedup();
    // One server may have an address of each family.
    let has_several = (ips.array_windows()).any(|[one, other]| one.is_ipv4() == other.is_ipv4());
    Ok(match has_several {
        true => ips.into_iter().map(Some).collect(),
        false => vec![None],
    })
}
