//! `packages{}`, indexed by name, and which package depends on which.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::blk::{Block, Name};

/// Every package that the project declares or names as a dependency. `*` is the root.
#[derive(Debug, Default)]
pub struct Packages {
    listed: IndexMap<Name, Listed, FxBuildHasher>,
    /// The positions in `listed` of each name in lower case.
    spellings: FxHashMap<Name, Vec<usize>>,
    /// For each package, the positions of all that it needs, directly or not.
    closures: OnceLock<Vec<FixedBitSet>>,
}

#[derive(Debug, Default)]
struct Listed {
    settings: Option<Block>,
    /// Positions in [`Packages::listed`].
    dependencies: Vec<usize>,
}

impl Packages {
    pub(super) fn new(block: &Block) -> Self {
        let mut packages = Self::default();
        for declared in &block.blocks {
            let position = packages.position_or_add(&declared.name);
            let needed = &declared.child("dependencies").blocks;
            let dependencies = needed.iter().map(|needed| packages.position_or_add(&needed.name)).collect();
            // The first block of a name counts.
            if packages.listed[position].settings.is_none() {
                packages.listed[position] = Listed { settings: Some(declared.clone()), dependencies };
            }
        }
        packages
    }

    fn position_or_add(&mut self, name: &Name) -> usize {
        self.listed.get_index_of(name).unwrap_or_else(|| {
            let (position, _) = self.listed.insert_full(name.clone(), Listed::default());
            self.spellings.entry(name.to_ascii_lowercase()).or_default().push(position);
            position
        })
    }

    /// A package's block, or an empty one.
    pub fn settings(&self, name: &str) -> &Block {
        self.listed.get(name).and_then(|listed| listed.settings.as_ref()).unwrap_or(Block::empty())
    }

    pub fn is_listed(&self, name: &str) -> bool {
        self.listed.contains_key(name)
    }

    /// These packages and every one that they need, directly or not. The root is not implied.
    pub fn with_dependencies<'a>(&'a self, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
        let mut found: IndexSet<&str, FxBuildHasher> = names.into_iter().collect();
        let mut next = 0;
        while let Some(&name) = found.get_index(next) {
            found.extend(self.settings(name).child("dependencies").blocks.iter().map(|needed| needed.name.as_str()));
            next += 1;
        }
        found.into_iter().collect()
    }

    /// Whether `other`, in any case, is `package` or one that it needs, directly or not.
    pub fn depends_on(&self, package: &str, other: &str) -> bool {
        if package.eq_ignore_ascii_case(other) {
            return true;
        }
        let Some(package) = self.listed.get_index_of(package) else { return false };
        let Some(spellings) = self.spellings.get(other.to_ascii_lowercase().as_str()) else { return false };
        let closure = &self.closures.get_or_init(|| self.all_closures())[package];
        spellings.iter().any(|&other| closure.contains(other))
    }

    /// Dependencies come first, so that each closure is put together from finished ones. Only a cycle needs a search.
    fn all_closures(&self) -> Vec<FixedBitSet> {
        let mut closures: Vec<Option<FixedBitSet>> = vec![None; self.listed.len()];
        for package in self.dependencies_first() {
            let mut closure = FixedBitSet::new();
            let mut waiting = self.listed[package].dependencies.clone();
            while let Some(needed) = waiting.pop() {
                if closure.contains(needed) {
                    continue;
                }
                closure.grow_and_insert(needed);
                match &closures[needed] {
                    Some(finished) => closure.union_with(finished),
                    None => waiting.extend(&self.listed[needed].dependencies),
                }
            }
            closures[package] = Some(closure);
        }
        closures.into_iter().flatten().collect()
    }

    /// A depth-first post-order, without recursion, since a chain may be longer than the stack allows.
    fn dependencies_first(&self) -> Vec<usize> {
        let mut order = Vec::new();
        let mut entered = FixedBitSet::with_capacity(self.listed.len());
        for start in 0..self.listed.len() {
            if entered.put(start) {
                continue;
            }
            let mut path = vec![(start, self.listed[start].dependencies.iter())];
            while let Some((package, rest)) = path.last_mut() {
                if let Some(&needed) = rest.find(|&&needed| !entered.put(needed)) {
                    path.push((needed, self.listed[needed].dependencies.iter()));
                } else {
                    order.push(*package);
                    path.pop();
                }
            }
        }
        order
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Package `i` is named `pI`, and needs the packages in `graph[i]`.
    fn packages(graph: &[Vec<usize>]) -> Packages {
        let mut block = Block::default();
        for (index, needed) in graph.iter().enumerate() {
            let mut package = Block::named(format!("p{index}"));
            package.child_mut("dependencies").blocks = needed.iter().map(|it| Block::named(format!("p{it}"))).collect();
            block.blocks.push(package);
        }
        Packages::new(&block)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn closures_agree_with_a_plain_search(graph in prop::collection::vec(prop::collection::vec(0..9usize, 0..3), 8)) {
            let packages = packages(&graph);
            for (package, other) in (0..10).flat_map(|package| (0..10).map(move |other| (package, other))) {
                let package = format!("p{package}");
                let is_found = packages.with_dependencies([package.as_str()]).contains(&format!("p{other}").as_str());
                prop_assert_eq!(packages.depends_on(&package, &format!("P{other}")), is_found);
            }
        }
    }

    #[test]
    fn a_long_chain_is_followed_to_its_end() {
        const LENGTH: usize = 8000;
        let packages = packages(&(0..LENGTH).map(|index| vec![index + 1]).collect::<Vec<_>>());
        for index in 1..LENGTH {
            assert!(packages.depends_on(&format!("p{index}"), &format!("p{LENGTH}")));
            assert!(!packages.depends_on(&format!("p{index}"), "p0"));
        }
    }
}
