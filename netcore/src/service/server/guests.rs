use super::Guest;
use crate::prefetch::{Prefetch, prefetch};
use crate::service::ClientId;

/// A server's guests, oldest first, in a slice that threads can share out.
#[derive(Default)]
pub(in crate::service) struct Guests(Vec<Seat>);

/// The id is beside the pointer, so that a search touches no guest.
pub(in crate::service) type Seat = (ClientId, Box<Guest>);

impl Prefetch for Seat {
    #[inline]
    fn prefetch_body(&self) {
        prefetch(&*self.1);
    }

    #[inline]
    fn prefetch_queues(&self) {
        self.1.endpoint.connection.prefetch_queues();
    }
}

impl Guests {
    pub(in crate::service) fn get(&self, id: ClientId) -> Option<&Guest> {
        self.position(id).map(|index| &*self.0[index].1)
    }

    #[inline]
    pub(in crate::service) fn get_mut(&mut self, id: ClientId) -> Option<&mut Guest> {
        self.position(id).map(|index| &mut *self.0[index].1)
    }

    pub(in crate::service) fn iter(&self) -> impl Iterator<Item = &Guest> {
        self.0.iter().map(|(_, guest)| &**guest)
    }

    pub(in crate::service) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Guest> {
        self.0.iter_mut().map(|(_, guest)| &mut **guest)
    }

    pub(in crate::service) fn seats_mut(&mut self) -> &mut [Seat] {
        &mut self.0
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Its id must be the newest.
    pub(super) fn push(&mut self, guest: Guest) {
        self.0.push((guest.id, Box::new(guest)));
    }

    pub(super) fn remove(&mut self, id: ClientId) -> Option<Box<Guest>> {
        self.position(id).map(|index| self.0.remove(index).1)
    }

    #[inline]
    fn position(&self, id: ClientId) -> Option<usize> {
        self.0.binary_search_by_key(&id, |&(id, _)| id).ok()
    }
}
