// Finds the edit distances of long strings, keeping two rows of the table.
#[path = "../memory/support/mod.rs"]
mod support;
use support::*;

fn distance(a: &[u8], b: &[u8]) -> u32 {
    let mut previous: Vec<u32> = (0..=b.len() as u32).collect();
    let mut current = vec![0; b.len() + 1];
    for i in 1..=a.len() {
        current[0] = i as u32;
        for j in 1..=b.len() {
            let replace = previous[j - 1] + (a[i - 1] != b[j - 1]) as u32;
            current[j] = replace.min(previous[j].min(current[j - 1]) + 1);
        }
        std::mem::swap(&mut previous, &mut current);
    }
    previous[b.len()]
}

fn main() {
    let mut dice = Dice { state: 6 };
    let mut sum = 0;
    for length in 2000..2040 {
        let a = random_bytes(&mut dice, length, 4);
        let b = random_bytes(&mut dice, length + 50, 4);
        sum = mix(sum, distance(&a, &b) as usize);
    }
    println!("{sum}");
}
