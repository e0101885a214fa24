//! Which commands nothing has waited for yet, and what orders them.

use clbook_layer_wire::{Access, Actor, Calls, Kind, Touch};

/// A set of pending commands, with a bit for each.
type Set = u128;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Work,
    /// If it names no events, it waits for all of its queue.
    Marker,
    /// A marker that all later commands of its queue wait for.
    Barrier,
}

pub struct Command {
    pub queue: usize,
    pub event: usize,
    pub role: Role,
    pub actor: Actor,
    pub calls: Calls,
    pub touches: Vec<Touch>,
}

#[derive(Default)]
pub struct Order {
    /// The oldest first.
    pending: Vec<Pending>,
}

struct Pending {
    command: Command,
    own: Set,
    /// All that is sure to be over when it is, itself included.
    covered: Set,
}

impl Command {
    /// How it uses an address that `other` uses too, where the order of the two matters.
    pub fn clash(&self, other: &Touch) -> Option<(Kind, u64)> {
        let matters = |it: &&Touch| it.kind != other.kind || it.kind == Kind::Write;
        let shared = |it: &Touch| {
            other.stretches.iter().find_map(|theirs| {
                let ours = it
                    .stretches
                    .get(it.stretches.partition_point(|ours| ours.end <= theirs.start))?;
                (ours.start < theirs.end).then(|| (it.kind, ours.start.max(theirs.start)))
            })
        };
        self.touches
            .iter()
            .filter(matters)
            .filter_map(shared)
            .min_by_key(|(kind, _)| *kind == Kind::Read)
    }
}

impl Order {
    /// The event of a command that has to count as finished, to make room for another.
    pub fn crowding(&self) -> Option<usize> {
        (self.pending.len() == Set::BITS as usize).then(|| self.pending[0].command.event)
    }

    /// What a new command is sure to follow.
    pub fn before(&self, queue: usize, is_in_order: bool, role: Role, waits: &[usize]) -> Set {
        let takes_all = is_in_order || role != Role::Work && waits.is_empty();
        self.covered(|it| {
            waits.contains(&it.event)
                || it.queue == queue && (takes_all || it.role == Role::Barrier)
        })
    }

    fn covered(&self, chosen: impl Fn(&Command) -> bool) -> Set {
        self.pending.iter().filter(|it| chosen(&it.command)).fold(0, |all, it| all | it.covered)
    }

    pub fn add(&mut self, command: Command, after: Set) {
        let own = 1 << self.pending.iter().fold(0, |all: Set, it| all | it.own).trailing_ones();
        self.pending.push(Pending { command, own, covered: after | own });
    }

    /// Takes out the chosen commands and all that they follow.
    pub fn finish(&mut self, chosen: impl Fn(&Command) -> bool) -> Vec<Command> {
        let over = self.covered(chosen);
        self.pending.iter_mut().for_each(|it| it.covered &= !over);
        self.pending.extract_if(.., |it| it.own & over != 0).map(|it| it.command).collect()
    }

    pub fn touches(&self) -> impl Iterator<Item = &Touch> {
        self.pending.iter().flat_map(|it| &it.command.touches)
    }

    /// The accesses that clash with a touch and are not among `after`, each with an address.
    pub fn rivals(&self, after: Set, touch: &Touch) -> std::vec::IntoIter<(Access, u64)> {
        let rival = |Pending { command, .. }: &Pending| {
            let (kind, address) = command.clash(touch)?;
            Some((Access { actor: command.actor, kind, calls: command.calls.clone() }, address))
        };
        Vec::from_iter(self.pending.iter().filter(|it| it.own & after == 0).filter_map(rival))
            .into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn touch(kind: Kind, starts: &[u64]) -> Touch {
        Touch { kind, stretches: starts.iter().map(|start| *start..start + 4).collect() }
    }

    /// It writes the word at 4 times its event's number.
    fn add(order: &mut Order, queue: usize, event: usize, role: Role, waits: &[usize]) {
        let touches = vec![touch(Kind::Write, &[4 * event as u64])];
        let command =
            Command { queue, event, role, actor: Actor::Kernel, calls: Vec::new(), touches };
        order.add(command, order.before(queue, false, role, waits));
    }

    fn unordered(order: &Order, after: Set) -> Vec<u64> {
        let all = touch(Kind::Read, &Vec::from_iter((0..400).map(|it| 4 * it)));
        order.rivals(after, &all).map(|(_, address)| address / 4).collect()
    }

    #[test]
    fn events_order_through_other_commands_and_queues() {
        let mut order = Order::default();
        add(&mut order, 0, 1, Role::Work, &[]);
        add(&mut order, 0, 2, Role::Work, &[]);
        add(&mut order, 1, 3, Role::Work, &[1]);
        assert_eq!(unordered(&order, order.before(0, false, Role::Work, &[3])), [2]);
        assert_eq!(unordered(&order, order.before(0, true, Role::Work, &[])), [3]);
        assert_eq!(order.finish(|it| it.event == 3).len(), 2);
        assert_eq!(unordered(&order, 0), [2]);
    }

    #[test]
    fn a_barrier_holds_its_queue_up_and_a_marker_does_not() {
        for (role, left) in [(Role::Barrier, &[][..]), (Role::Marker, &[1, 2])] {
            let mut order = Order::default();
            add(&mut order, 0, 1, Role::Work, &[]);
            add(&mut order, 0, 2, role, &[]);
            assert_eq!(unordered(&order, order.before(0, false, Role::Work, &[])), left);
            assert!(unordered(&order, order.before(1, false, Role::Work, &[2])).is_empty());
        }
    }

    #[test]
    fn a_command_that_takes_anothers_place_inherits_no_order() {
        let mut order = Order::default();
        for event in 1..=300 {
            if let Some(oldest) = order.crowding() {
                order.finish(|it| it.event == oldest);
            }
            add(&mut order, 0, event, Role::Work, &[if event < 300 { event - 1 } else { 0 }]);
        }
        assert_eq!(unordered(&order, order.before(0, false, Role::Work, &[299])), [300]);
    }

    #[test]
    fn only_shared_bytes_clash_and_not_when_both_read_or_both_are_atomic() {
        let with = |kind| Command {
            queue: 0,
            event: 0,
            role: Role::Work,
            actor: Actor::Kernel,
            calls: Vec::new(),
            touches: vec![touch(kind, &[0, 8, 16])],
        };
        assert_eq!(with(Kind::Write).clash(&touch(Kind::Write, &[4, 12, 20])), None);
        assert_eq!(with(Kind::Read).clash(&touch(Kind::Atomic, &[4, 14])), Some((Kind::Read, 16)));
        for kind in [Kind::Read, Kind::Atomic] {
            assert_eq!(with(kind).clash(&touch(kind, &[8])), None);
        }
    }
}
