//! Which Igor holds which session, and when another is started or an idle one retired.

use config::PoolConfig;
use protocol::{Address, SessionId};
use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};
use tokio::time::Instant;

#[derive(Default)]
struct Member {
    sessions: BTreeSet<SessionId>,
    idle_since: Option<Instant>,
    /// It takes no more sessions. Its number stays taken until Bridge says that it has ended, or for good if it failed.
    is_leaving: bool,
}

#[derive(Debug, PartialEq)]
pub enum Placement {
    /// The session is already there.
    Pinned(Address),
    Joined(Address),
    /// This Igor has to be started for it.
    Founded(Address),
    Full,
}

pub struct Pool {
    config: PoolConfig,
    members: BTreeMap<Address, Member>,
}

impl Pool {
    pub fn new(config: PoolConfig) -> Self {
        Self { config, members: [(Address::RESIDENT_IGOR, Member::default())].into() }
    }

    /// Takes in an Igor that an earlier Doctor started.
    pub fn adopt(&mut self, id: Address, sessions: Vec<SessionId>, now: Instant) {
        let idle_since = sessions.is_empty().then_some(now);
        self.members.insert(id, Member { sessions: sessions.into_iter().collect(), idle_since, is_leaving: false });
    }

    pub fn holder(&self, session: &SessionId) -> Option<Address> {
        self.members.iter().find(|(_, member)| member.sessions.contains(session)).map(|(id, _)| *id)
    }

    /// Fills the first Igors first, so that later ones fall idle.
    pub fn place(&mut self, session: &SessionId) -> Placement {
        if let Some(id) = self.holder(session) {
            return Placement::Pinned(id);
        }
        let working = || self.members.iter().filter(|(_, member)| !member.is_leaving);
        let with_room =
            working().find(|(_, member)| member.sessions.len() < self.config.sessions_per_igor).map(|(id, _)| *id);
        let unused = (1..)
            .map(Address::Igor)
            .find(|id| !self.members.contains_key(id))
            .filter(|_| working().count() < self.config.max_igors.into());
        let Some(id) = with_room.or(unused) else { return Placement::Full };
        let member = self.members.entry(id).or_default();
        member.sessions.insert(session.clone());
        member.idle_since = None;
        if with_room.is_some() { Placement::Joined(id) } else { Placement::Founded(id) }
    }

    pub fn release(&mut self, session: &SessionId, now: Instant) -> Option<Address> {
        let id = self.holder(session)?;
        let member = self.members.get_mut(&id)?;
        member.sessions.remove(session);
        member.idle_since = member.sessions.is_empty().then_some(now);
        Some(id)
    }

    /// How many more sessions it can take, on the Igors that run and those that it may start.
    pub fn free_places(&self) -> usize {
        let taken: usize = self.members.values().map(|member| member.sessions.len()).sum();
        (usize::from(self.config.max_igors) * self.config.sessions_per_igor).saturating_sub(taken)
    }

    pub fn idle_limit(&self) -> Duration {
        Duration::from_millis(self.config.idle_ms)
    }

    /// The Igors that have been idle for long enough, each only once.
    pub fn retire_idle(&mut self, now: Instant) -> Vec<Address> {
        let limit = self.idle_limit();
        let is_due = |id: &Address, member: &Member| {
            *id != Address::RESIDENT_IGOR
                && !member.is_leaving
                && member.idle_since.is_some_and(|since| now - since >= limit)
        };
        let due = self.members.iter_mut().filter(|(id, member)| is_due(id, member));
        due.map(|(id, member)| {
            member.is_leaving = true;
            *id
        })
        .collect()
    }

    /// An Igor has ended, and nothing takes its place.
    pub fn remove(&mut self, id: Address) {
        if !self.members.remove(&id).is_some_and(|member| member.is_leaving) {
            self.members.insert(id, Member { is_leaving: true, ..Member::default() });
        }
    }

    pub fn sessions(&self) -> impl Iterator<Item = (Address, &SessionId)> {
        self.members.iter().flat_map(|(id, member)| member.sessions.iter().map(|session| (*id, session)))
    }

    pub fn sessions_on(&self, id: Address) -> usize {
        self.members.get(&id).map_or(0, |member| member.sessions.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

        #[test]
        fn sessions_stay_pinned_limits_hold_and_only_idle_igors_retire(moves in prop::collection::vec((0u8..4, 0u8..10), 0..80)) {
            let mut pool = Pool::new(PoolConfig { max_igors: 3, sessions_per_igor: 2, idle_ms: 1000, ..PoolConfig::default() });
            let (mut now, mut held) = (Instant::now(), BTreeMap::new());
            for (kind, number) in moves {
                let session = SessionId(number.to_string());
                match kind {
                    0 | 1 => match pool.place(&session) {
                        Placement::Pinned(id) => prop_assert_eq!(held.get(&session), Some(&id)),
                        Placement::Joined(id) | Placement::Founded(id) => prop_assert_eq!(held.insert(session, id), None),
                        Placement::Full => prop_assert_eq!(held.len(), 6),
                    },
                    2 => prop_assert_eq!(pool.release(&session, now), held.remove(&session)),
                    _ => {
                        now += Duration::from_millis(600);
                        for id in pool.retire_idle(now) {
                            prop_assert!(id != Address::RESIDENT_IGOR && !held.values().any(|holder| *holder == id));
                            pool.remove(id);
                        }
                    }
                }
                prop_assert!(pool.members.len() <= 3 && pool.members.values().all(|member| member.sessions.len() <= 2));
            }
        }
    }
}
