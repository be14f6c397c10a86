// Fills a knapsack by dynamic programming, walking one row of the table backwards.
#[path = "../memory/support/mod.rs"]
mod support;
use support::*;

struct Item {
    weight: usize,
    value: i32,
}

fn best_value(items: &[Item], capacity: usize) -> i32 {
    let mut best = vec![0; capacity + 1];
    for item in items {
        for room in (item.weight..capacity + 1).rev() {
            best[room] = best[room].max(best[room - item.weight] + item.value);
        }
    }
    best[capacity]
}

fn main() {
    let mut dice = Dice { state: 10 };
    let mut items = Vec::new();
    for _ in 0..4000 {
        let weight = 20 + dice.below(500);
        items.push(Item { weight, value: (weight + dice.below(100)) as i32 });
    }
    println!("{}", best_value(&items, 100_000 + dice.below(10)));
}
