//! The pool of reference lists, shared as daBuild shares them.

use rustc_hash::FxHashMap;

/// A list up to this long is found anywhere in the pool, and a longer one only at a remembered start.
const SHORT: usize = 3;

pub struct Pool {
    pub numbers: Vec<u16>,
    /// Where each short run first occurs.
    short_runs: FxHashMap<Vec<u16>, usize>,
    last_start: Option<usize>,
    /// A trie of what follows the remembered starts. It grows only where a search goes.
    branches: Vec<Branch>,
    edges: FxHashMap<(usize, u16), usize>,
}

#[derive(Default)]
struct Branch {
    first_start: usize,
    /// The starts that have come this far and no further yet, in rising order.
    waiting: Vec<usize>,
}

impl Pool {
    pub fn new() -> Self {
        let (short_runs, edges) = Default::default();
        Self { numbers: Vec::new(), short_runs, last_start: None, branches: vec![Branch::default()], edges }
    }

    /// The list's position in the pool, to which it is added if it is not found.
    pub fn place(&mut self, list: &[u16]) -> usize {
        let found = match list.len() {
            0 => Some(0),
            1..=SHORT => self.short_runs.get(list).copied(),
            _ => self.find_at_a_start(list),
        };
        found.unwrap_or_else(|| self.append(list))
    }

    fn find_at_a_start(&mut self, list: &[u16]) -> Option<usize> {
        let mut branch = 0;
        for (depth, &wanted) in list.iter().enumerate() {
            for start in std::mem::take(&mut self.branches[branch].waiting) {
                let next = self.numbers.get(start + depth).map_or(branch, |&number| {
                    *self.edges.entry((branch, number)).or_insert_with(|| {
                        self.branches.push(Branch { first_start: start, waiting: Vec::new() });
                        self.branches.len() - 1
                    })
                });
                self.branches[next].waiting.push(start);
            }
            branch = *self.edges.get(&(branch, wanted))?;
        }
        Some(self.branches[branch].first_start)
    }

    fn append(&mut self, list: &[u16]) -> usize {
        let overlap = (1..list.len()).rev().find(|&length| self.numbers.ends_with(&list[..length])).unwrap_or(0);
        let start = self.numbers.len() - overlap;
        for &number in &list[overlap..] {
            self.numbers.push(number);
            for from in self.numbers.len().saturating_sub(SHORT)..self.numbers.len() {
                self.short_runs.entry(self.numbers[from..].to_vec()).or_insert(from);
            }
        }
        if Some(start) > self.last_start {
            self.last_start = Some(start);
            self.branches[0].waiting.push(start);
        }
        start
    }
}
