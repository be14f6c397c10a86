// Slides a short signal along a long one, with iterator chains and signed positions.
#[path = "../memory/support/mod.rs"]
mod support;
use support::*;

fn dot(a: &[i16], b: &[i16]) -> i64 {
    a.iter().zip(b).map(|(&x, &y)| (x as i32 * y as i32) as i64).sum()
}

fn energy(samples: &[i16], centre: i32, radius: i32) -> i64 {
    let mut total = 0;
    for offset in -radius..=radius {
        total += samples[(centre + offset) as usize] as i64;
    }
    total
}

fn signal(dice: &mut Dice, length: usize) -> Vec<i16> {
    (0..length).map(|_| dice.below(2000) as i16 - 1000).collect()
}

fn main() {
    let mut dice = Dice { state: 11 };
    let long = signal(&mut dice, 400_000);
    let radius = 300 + dice.below(10);
    let short = signal(&mut dice, radius * 2);
    let mut sum = 0;
    for at in 0..long.len() - short.len() {
        let score = dot(&long[at..], &short) + energy(&long, (at + radius) as i32, radius as i32);
        sum = mix(sum, score as usize);
    }
    println!("{sum}");
}
