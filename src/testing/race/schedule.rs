//! The orders in which two transactions can take their steps.

/// One of the two transactions. As a `usize` it indexes the pairs in a [`Run`](super::Run).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The one that [`Race::first`](super::Race::first) writes.
    First,
    /// The one that [`Race::second`](super::Race::second) writes.
    Second,
}

impl Side {
    pub(super) const BOTH: [Self; 2] = [Self::First, Self::Second];

    pub(super) fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

/// What a transaction does in one turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// It begins, and takes its snapshot.
    Begin,
    /// It runs one of its statements, counted from 0.
    Statement(usize),
    /// It checks its deferred constraints, as its commit otherwise would.
    DeferredChecks,
    /// It commits.
    Commit,
}

pub(super) type Order = Vec<(Side, Step)>;

/// Every order of the two sides' steps, with a [`Step::Begin`] before each side's.
///
/// A snapshot depends only on whether the other side has committed. So both begin first, except
/// in the two orders where one runs after the other.
pub(super) fn orders(steps: &[Vec<Step>; 2]) -> Vec<Order> {
    let [first, second] = Side::BOTH.map(|side| Vec::from_iter(steps[side as usize].iter().map(|step| (side, *step))));
    let [one, other] = Side::BOTH.map(|side| [(side, Step::Begin)]);
    let mut orders = vec![[&one[..], &first, &other, &second].concat(), [&other[..], &second, &one, &first].concat()];
    interleave([one, other].concat(), &first, &second, &mut orders);
    orders
}

fn interleave(done: Order, first: &[(Side, Step)], second: &[(Side, Step)], orders: &mut Vec<Order>) {
    if first.is_empty() || second.is_empty() {
        return orders.push([&done, first, second].concat());
    }
    interleave([&done, &first[..1]].concat(), &first[1..], second, orders);
    interleave([&done, &second[..1]].concat(), first, &second[1..], orders);
}
