// Finds all shortest paths by Floyd and Warshall's method, in a vector of rows.
#[path = "../memory/support/mod.rs"]
mod support;
use support::*;

fn relax(distances: &mut [Vec<i32>]) {
    let n = distances.len();
    for k in 0..n {
        for i in 0..n {
            for j in 0..n {
                let through = distances[i][k] + distances[k][j];
                if through < distances[i][j] {
                    distances[i][j] = through;
                }
            }
        }
    }
}

fn main() {
    let mut dice = Dice { state: 9 };
    let n = 600 + dice.below(10);
    let mut distances: Vec<Vec<i32>> =
        (0..n).map(|_| (0..n).map(|_| 1 + dice.below(100_000) as i32).collect()).collect();
    relax(&mut distances);
    println!("{}", distances.iter().flatten().fold(0, |sum, &distance| mix(sum, distance as usize)));
}
