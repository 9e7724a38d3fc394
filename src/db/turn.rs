//! Makes operations that share a transaction, as in `join!`, run one after the other.
//!
//! Otherwise one that is refused would roll back to its savepoint over the write of another.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::sync::{Mutex as Queue, OwnedMutexGuard};

use super::Handle;

/// SeaORM's transaction has no room for a lock of ours, so queues are found by its address, which
/// cannot change while an operation borrows it.
static QUEUES: Mutex<BTreeMap<usize, Weak<Queue<Entry>>>> = Mutex::new(BTreeMap::new());

/// Takes its queue off the list when the last operation has left it.
pub(crate) struct Entry(usize);

impl Drop for Entry {
    fn drop(&mut self) {
        let mut queues = QUEUES.lock().unwrap_or_else(PoisonError::into_inner);
        if queues.get(&self.0).is_some_and(|queue| queue.strong_count() == 0) {
            queues.remove(&self.0);
        }
    }
}

pub(super) type Turn = Option<OwnedMutexGuard<Entry>>;

pub(super) async fn take(handle: Handle<'_>) -> Turn {
    let address = match handle {
        Handle::Pool(_) => return None,
        Handle::Transaction(transaction) => std::ptr::from_ref(transaction).addr(),
        Handle::Tenant(transaction) => std::ptr::from_ref(transaction).addr(),
    };
    Some(queue_at(address).lock_owned().await)
}

fn queue_at(address: usize) -> Arc<Queue<Entry>> {
    let mut queues = QUEUES.lock().unwrap_or_else(PoisonError::into_inner);
    queues.get(&address).and_then(Weak::upgrade).unwrap_or_else(|| {
        let queue = Arc::new(Queue::new(Entry(address)));
        queues.insert(address, Arc::downgrade(&queue));
        queue
    })
}
