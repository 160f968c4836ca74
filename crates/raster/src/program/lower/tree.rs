//! WGSL values as trees of scalars.

use crate::program::Reg;

/// A scalar, or the members of a vector, matrix, array or struct.
#[derive(Clone, Debug)]
pub enum Tree {
    Leaf(Reg),
    Node(Vec<Tree>),
}

impl Tree {
    pub fn vector(components: impl IntoIterator<Item = Reg>) -> Self {
        Self::Node(components.into_iter().map(Self::Leaf).collect())
    }

    /// Its members; a scalar is its own only member.
    pub fn members(&self) -> &[Tree] {
        match self {
            Self::Leaf(_) => std::slice::from_ref(self),
            Self::Node(members) => members,
        }
    }

    /// Its scalars in order.
    pub fn leaves(&self) -> Vec<Reg> {
        match self {
            Self::Leaf(value) => vec![*value],
            Self::Node(members) => members.iter().flat_map(Self::leaves).collect(),
        }
    }

    /// How many scalars and lists it is made of.
    pub fn count(&self) -> usize {
        match self {
            Self::Leaf(_) => 1,
            Self::Node(members) => 1 + members.iter().map(Self::count).sum::<usize>(),
        }
    }

    /// Its first scalar.
    pub fn scalar(&self) -> Reg {
        match self {
            Self::Leaf(value) => *value,
            Self::Node(members) => members[0].scalar(),
        }
    }

    pub fn map(&self, mut f: impl FnMut(Reg) -> Reg) -> Self {
        Self::zip([self], &mut |[value]| f(value))
    }

    /// Applies `f` to corresponding scalars. A scalar corresponds to every member of a larger tree.
    pub fn zip<const N: usize>(trees: [&Self; N], f: &mut dyn FnMut([Reg; N]) -> Reg) -> Self {
        let Some(node) = trees.iter().find(|tree| matches!(tree, Self::Node(_))) else {
            return Self::Leaf(f(trees.map(Self::scalar)));
        };
        let member = |index| trees.map(|tree| tree.members().get(index).unwrap_or(tree));
        Self::Node((0..node.members().len()).map(|index| Self::zip(member(index), f)).collect())
    }

    /// A matrix with its rows for columns.
    pub fn transposed(&self) -> Self {
        let columns = self.members();
        let row =
            |row| Self::Node(columns.iter().map(|c| Self::clone(&c.members()[row])).collect());
        Self::Node((0..columns[0].members().len()).map(row).collect())
    }
}
