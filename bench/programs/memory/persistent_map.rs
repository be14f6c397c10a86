// Keeps recent versions of a search tree whose updates copy a path and share the rest.
mod support;
use support::*;
use std::collections::VecDeque;
use std::rc::Rc;

struct Node {
    key: usize,
    value: usize,
    left: Option<Rc<Node>>,
    right: Option<Rc<Node>>,
}

fn with(tree: &Option<Rc<Node>>, key: usize, value: usize) -> Rc<Node> {
    let Some(node) = tree else { return Rc::new(Node { key, value, left: None, right: None }) };
    if key < node.key {
        let left = Some(with(&node.left, key, value));
        return Rc::new(Node { key: node.key, value: node.value, left, right: node.right.clone() });
    }
    if key > node.key {
        let right = Some(with(&node.right, key, value));
        return Rc::new(Node { key: node.key, value: node.value, left: node.left.clone(), right });
    }
    Rc::new(Node { key, value, left: node.left.clone(), right: node.right.clone() })
}

fn find(tree: &Option<Rc<Node>>, key: usize) -> Option<usize> {
    let mut cursor = tree;
    while let Some(node) = cursor {
        if key == node.key {
            return Some(node.value);
        }
        cursor = if key < node.key { &node.left } else { &node.right };
    }
    None
}

fn main() {
    let mut dice = Dice { state: 1 };
    let mut history = VecDeque::new();
    let mut current = None;
    let mut sum = 0;
    for step in 0..700_000 {
        current = Some(with(&current, dice.below(5000), step));
        history.push_back(current.clone());
        if history.len() > 4000 {
            history.pop_front();
        }
        if step % 4 == 0 {
            let version = dice.below(history.len());
            sum = mix(sum, find(&history[version], dice.below(5000)).unwrap_or(0));
        }
    }
    println!("{sum}");
}
