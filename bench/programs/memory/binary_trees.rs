// Builds, walks and frees many complete binary trees beside one that stays.
mod support;
use support::*;

struct Node {
    left: Option<Box<Node>>,
    right: Option<Box<Node>>,
}

fn build(depth: u32) -> Box<Node> {
    if depth == 0 {
        return Box::new(Node { left: None, right: None });
    }
    Box::new(Node { left: Some(build(depth - 1)), right: Some(build(depth - 1)) })
}

fn count(node: &Node) -> usize {
    let mut total = 1;
    if let Some(left) = &node.left {
        total += count(left);
    }
    if let Some(right) = &node.right {
        total += count(right);
    }
    total
}

fn main() {
    let lasting = build(19);
    let mut sum = 0;
    for depth in [4, 8, 12, 16, 18] {
        for _ in 0..1 << (21 - depth) {
            sum = mix(sum, count(&build(depth)));
        }
    }
    println!("{}", mix(sum, count(&lasting)));
}
