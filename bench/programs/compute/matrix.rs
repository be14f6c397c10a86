// Multiplies square matrices that lie row by row in one vector.
#[path = "../memory/support/mod.rs"]
mod support;
use support::*;

struct Matrix {
    size: usize,
    cells: Vec<f64>,
}

impl Matrix {
    fn random(dice: &mut Dice, size: usize) -> Matrix {
        Matrix { size, cells: (0..size * size).map(|_| dice.below(10) as f64).collect() }
    }

    fn times(&self, other: &Matrix) -> Matrix {
        let n = self.size;
        let mut cells = vec![0.0; n * n];
        for i in 0..n {
            for k in 0..n {
                let factor = self.cells[i * n + k];
                for j in 0..n {
                    cells[i * n + j] += factor * other.cells[k * n + j];
                }
            }
        }
        Matrix { size: n, cells }
    }
}

fn main() {
    let mut dice = Dice { state: 3 };
    let mut sum = 0;
    for size in 200..250 {
        let left = Matrix::random(&mut dice, size);
        let right = Matrix::random(&mut dice, size);
        for cell in left.times(&right).cells {
            sum = mix(sum, cell as usize);
        }
    }
    println!("{sum}");
}
