// Builds random graphs as adjacency lists, reverses them, and searches both breadth first.
mod support;
use support::*;
use std::collections::{HashMap, VecDeque};

type Graph = Vec<Vec<u32>>;

fn random(dice: &mut Dice, size: usize) -> Graph {
    let mut graph = vec![Vec::new(); size];
    for _ in 0..size * 6 {
        let from = dice.below(size);
        graph[from].push(dice.skewed(size) as u32);
    }
    graph
}

fn reversed(graph: &Graph) -> Graph {
    let mut result = vec![Vec::new(); graph.len()];
    for (from, edges) in graph.iter().enumerate() {
        for &to in edges {
            result[to as usize].push(from as u32);
        }
    }
    result
}

fn total_distance(graph: &Graph) -> usize {
    let mut distances = HashMap::from([(0u32, 0u32)]);
    let mut pending = VecDeque::from([(0u32, 0u32)]);
    let mut total = 0;
    while let Some((node, distance)) = pending.pop_front() {
        total += distance as usize;
        for &next in &graph[node as usize] {
            if distances.contains_key(&next) {
                continue;
            }
            distances.insert(next, distance + 1);
            pending.push_back((next, distance + 1));
        }
    }
    total
}

fn main() {
    let mut dice = Dice { state: 2 };
    let mut sum = 0;
    for _ in 0..12 {
        let graph = random(&mut dice, 100_000);
        sum = mix(sum, total_distance(&graph));
        sum = mix(sum, total_distance(&reversed(&graph)));
    }
    println!("{sum}");
}
