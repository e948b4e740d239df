//! Works out which bytes can follow each repeat, so that the matcher tries only the counts that have a chance.

use super::parse::{Alternatives, ByteSet, Node};

/// Fills in `next_bytes` of every repeat. `after` is what can follow the whole; `None` stands for anything, or the end.
pub fn mark(alternatives: &mut Alternatives, after: Option<ByteSet>) -> Option<ByteSet> {
    let mut first = Some(ByteSet::default());
    for sequence in alternatives {
        let first_here = sequence.iter_mut().rev().fold(after, |next, node| mark_node(node, next));
        first = either(first, first_here);
    }
    first
}

/// Gives the bytes that the node, with what follows it, can start with.
fn mark_node(node: &mut Node, next: Option<ByteSet>) -> Option<ByteSet> {
    match node {
        Node::Byte(set) => Some(*set),
        Node::Start | Node::WordBoundary | Node::NotWordBoundary => next,
        Node::End | Node::Backreference(_) => None,
        Node::Group(_, alternatives) => mark(alternatives, next),
        Node::Repeat(repeat) => {
            repeat.next_bytes = next;
            // A round may be followed by another.
            either(mark_node(&mut repeat.item, None), next)
        }
    }
}

fn either(one: Option<ByteSet>, other: Option<ByteSet>) -> Option<ByteSet> {
    Some(one?.union(other?))
}
