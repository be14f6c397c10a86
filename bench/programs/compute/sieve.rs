// Counts and sums primes with the sieve of Eratosthenes.
#[path = "../memory/support/mod.rs"]
mod support;
use support::*;

fn sieve(limit: usize) -> u64 {
    let mut composite = vec![false; limit + 1];
    let mut p = 2;
    while p * p <= limit {
        if !composite[p] {
            let mut multiple = p * p;
            while multiple <= limit {
                composite[multiple] = true;
                multiple += p;
            }
        }
        p += 1;
    }
    let (mut count, mut sum) = (0, 0);
    for n in 2..=limit {
        if !composite[n] {
            count += 1;
            sum += n as u64;
        }
    }
    mix(sum, count)
}

fn main() {
    println!("{}", (500_000..500_200).fold(0, |sum, limit| mix(sum, sieve(limit) as usize)));
}
